import type { Page, Toolyard, Workspace } from '@toolyard/client';
import { findNamed } from './find-named.js';

export async function allPages<Item>(
  fetch: (page: { limit: number; cursor?: string }) => Promise<Page<Item>>,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await fetch({ limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return items;
}

export async function findWorkspace(toolyard: Toolyard, wanted: string): Promise<Workspace> {
  return findNamed('workspace', await allPages((page) => toolyard.workspaces.list(page)), wanted);
}
