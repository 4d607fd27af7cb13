import type { Page, Toolyard, Workspace } from '@toolyard/client';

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

/** By its id, or by its name in any letter case. Names need not be unique, so one that fits two is refused. */
export async function findWorkspace(toolyard: Toolyard, wanted: string): Promise<Workspace> {
  const all = await allPages((page) => toolyard.workspaces.list(page));
  const text = wanted.trim().toLowerCase();
  const byId = all.find(({ id }) => id === text);
  const [found, ...others] = byId ? [byId] : all.filter(({ name }) => name.toLowerCase() === text);
  if (!found) {
    throw new Error(
      `You have no workspace "${wanted}". Yours are: ${all.map(({ name }) => name).join(', ')}.`,
    );
  }
  if (others.length > 0) {
    const ids = [found, ...others].map(({ id }) => id).join(', ');
    throw new Error(`Several of your workspaces are called "${wanted}". Give one's id: ${ids}.`);
  }
  return found;
}
