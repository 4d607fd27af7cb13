import {
  type Agent,
  type Change,
  type Conversation,
  type Library,
  type Me,
  type ModelChoice,
  type Page,
  type Source,
  type Table,
  type Term,
  type Tool,
  ToolyardError,
  type VerifiedQuery,
  type Workspace,
} from '@toolyard/client';
import { useEffect } from 'react';
import useSWR, { type SWRResponse } from 'swr';
import useSWRInfinite from 'swr/infinite';
import { currentText } from '../text/index.js';
import { api } from './session.js';
import { onRefresh, type Topic } from './topics.js';

export { refresh } from './topics.js';

/** A burst of changes, such as a hundred documents being read, costs a request each half second. */
const REFRESH_GAP_MS = 500;

export function useRefreshOn(topic: Topic, revalidate: () => Promise<unknown>): void {
  useEffect(() => {
    let timer: number | undefined;
    let last = 0;
    const schedule = (): void => {
      timer ??= window.setTimeout(
        () => {
          [timer, last] = [undefined, Date.now()];
          void revalidate();
        },
        Math.max(0, last + REFRESH_GAP_MS - Date.now()),
      );
    };
    const stop = onRefresh(topic, schedule);
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [topic, revalidate]);
}

/** For what another device, a program or an administrator can change. A hidden tab doesn't ask. */
export const POLLED = { refreshInterval: 30_000 };

type Key = [Topic, ...unknown[]];

export function useQuery<Data>(
  key: Key,
  read: () => Promise<Data>,
  options?: typeof POLLED,
): SWRResponse<Data, unknown> {
  const query = useSWR<Data, unknown>(key, read, options);
  useRefreshOn(key[0], query.mutate);
  return query;
}

export interface Listing<Item> {
  data: Item[] | undefined;
  error: unknown;
  /** Absent on the last page. */
  loadMore: (() => void) | undefined;
}

export function useListing<Item>(
  key: Key,
  read: (cursor?: string) => Promise<Page<Item>>,
  options?: typeof POLLED,
): Listing<Item> {
  const { data, error, size, setSize, mutate } = useSWRInfinite<Page<Item>, unknown>(
    (_index, before: Page<Item> | null) => (before?.next_cursor === null ? null : [before?.next_cursor, key]),
    ([cursor]: [string | undefined]) => read(cursor),
    { revalidateOnMount: true, ...options },
  );
  useRefreshOn(key[0], mutate);
  const loadMore = data?.at(-1)?.next_cursor ? () => void setSize(size + 1) : undefined;
  return { data: data?.flatMap((page) => page.items), error, loadMore };
}

type Lister<Item> = (options: { cursor?: string; limit: number }) => Promise<Page<Item>>;

export async function everyPage<Item>(list: Lister<Item>): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await list({ cursor, limit: 1000 });
    items.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return items;
}

/** A whole list, which other members may change. */
export function useAll<Item>(key: Key, list: Lister<Item>): SWRResponse<Item[], unknown> {
  return useQuery(key, () => everyPage(list), POLLED);
}

export function useWorkspaces(): SWRResponse<Workspace[], unknown> {
  return useAll(['workspaces'], (page) => api.workspaces.list(page));
}

export function useLibraries(): SWRResponse<Library[], unknown> {
  const query = useAll(['libraries'], (page) => api.libraries.list(page));
  useRefreshOn('documents', query.mutate);
  return query;
}

export function useAgents(): SWRResponse<Agent[], unknown> {
  return useAll(['agents'], (page) => api.agents.list(page));
}

export function useSources(): SWRResponse<Source[], unknown> {
  return useAll(['sources'], (page) => api.sources.list(page));
}

export function useTerms(): SWRResponse<Term[], unknown> {
  return useAll(['terms'], (page) => api.terms.list(page));
}

export function useVerifiedQueries(): SWRResponse<VerifiedQuery[], unknown> {
  return useAll(['queries'], (page) => api.queries.list(page));
}

/** The built-in tools in the order of their names' list, which follows their use; then any others. */
export function useTools(): SWRResponse<Tool[], unknown> {
  return useQuery(['tools'], async () => {
    const order = Object.keys(currentText().calls.names).reverse();
    const tools = await everyPage((page) => api.tools.list(page));
    return tools.toSorted((a, b) => order.indexOf(b.name) - order.indexOf(a.name));
  });
}

export function useMe(): SWRResponse<Me, unknown> {
  return useQuery(['me'], () => api.me(), POLLED);
}

export function useModels(): ModelChoice[] {
  return useQuery(['models'], () => api.models()).data?.items ?? [];
}

export function useConversations(): Listing<Conversation> {
  return useListing(
    ['conversations'],
    (cursor) => api.conversations.list({ cursor, order: 'activity' }),
    POLLED,
  );
}

/** Null once it has been deleted. */
export function useConversation(id: string): Conversation | null | undefined {
  const { data, mutate } = useQuery(['conversations', id], () => api.conversations.get(id).catch(nullIfGone));
  useRefreshOn('documents', mutate);
  return data;
}

/** Null once its table has been deleted. */
export function useChange(id: string): Change | null | undefined {
  return useQuery(['tables', 'change', id], () => api.tables.change(id).catch(nullIfGone)).data;
}

export function useTables(): Listing<Table> {
  return useListing(['tables'], (cursor) => api.tables.list({ cursor, limit: 200 }));
}

export function useChanges(tableId: string): Listing<Change> {
  return useListing(['tables', tableId, 'changes'], (cursor) => api.tables.changes(tableId, { cursor }));
}

export function nullIfGone(error: unknown): null {
  if (error instanceof ToolyardError && error.status === 404) return null;
  throw error;
}
