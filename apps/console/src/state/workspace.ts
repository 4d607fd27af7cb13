/*
 * A loaded page serves one workspace, as it serves one identity. The address names it, and another workspace is
 * another page. So nothing in memory can show up in the wrong one, and each tab and link keeps its own.
 */
import { may, type Permission } from '@toolyard/access/permissions';
import type { Workspace } from '@toolyard/client';
import { savedStore } from './saved.js';
import { Store, useStore } from './store.js';

const PARAMETER = 'workspace';

/** Where a visit begins that names no place. */
const lastOpened = savedStore('workspace', (saved) => saved ?? '');

let pageId: string | undefined;

/** The page's workspace as it was last read. Null if the user doesn't belong to it. */
export const workspace = new Store<Workspace | null | undefined>(undefined);

/** Absent until the user's workspaces have been read, and then never changed. */
export function workspaceId(): string | undefined {
  return pageId;
}

/** Takes each reading of the user's workspaces, the default one first. */
export function followWorkspaces(all: Workspace[]): void {
  const isFirst = pageId === undefined;
  pageId ??= new URLSearchParams(location.search).get(PARAMETER) || unnamedChoice(all)?.id;
  const found = all.find(({ id }) => id === pageId);
  if (found && isFirst) lastOpened.set(found.id);
  // Someone with one workspace keeps the plain address.
  if (all.length > 1) nameInAddress();
  workspace.set(found ?? null);
}

/** A link to a page that names no workspace was made when the user had only the default one. */
function unnamedChoice(all: Workspace[]): Workspace | undefined {
  const isStart = location.hash.length <= '#/'.length;
  return all.find(({ id }) => isStart && id === lastOpened.get()) ?? all[0];
}

function nameInAddress(): void {
  if (pageId) history.replaceState(history.state, '', workspaceLink(pageId, location.hash));
}

export function workspaceLink(id: string, link = ''): string {
  return `?${new URLSearchParams({ [PARAMETER]: id })}${link}`;
}

export function openWorkspace(id: string, link?: string): void {
  // So that Back leads here again.
  nameInAddress();
  location.assign(workspaceLink(id, link));
}

/** For components under the `WorkspaceGate`. */
export function useWorkspace(): Workspace {
  const current = useStore(workspace);
  if (!current) throw new Error('No workspace is open.');
  return current;
}

/** The server decides. This only keeps out of sight what it would refuse. */
export function allows(permission: Permission): boolean {
  const current = workspace.get();
  return !!current && may(current.role, permission);
}

export function useMay(permission: Permission): boolean {
  return may(useWorkspace().role, permission);
}
