import { type Table, type TableChanges, type Toolyard, ToolyardError } from '@toolyard/client';
import { mutate, type SWRResponse } from 'swr';
import { everyPage, refresh, useQuery } from '../state/queries.js';
import { savedStore } from '../state/saved.js';
import { api } from '../state/session.js';
import { useStore } from '../state/store.js';

const REMEMBERED = 100;

/** Cached lists and pages show what they had until they are read again. This hides a table in every tab at once. */
const deletedIds = savedStore<string[]>('deleted-tables', (saved) => saved?.split(',') ?? []);

function markDeleted(id: string): void {
  if (!deletedIds.get().includes(id)) deletedIds.set([...deletedIds.get(), id].slice(-REMEMBERED));
  refresh('tables');
}

/** For the `catch` of a request about a table, which may have been deleted elsewhere. */
function noticeDeletion(id: string): (error: unknown) => never {
  return (error) => {
    if (isNotFound(error) && !deletedIds.get().includes(id)) markDeleted(id);
    throw error;
  };
}

function isNotFound(error: unknown): boolean {
  return error instanceof ToolyardError && error.status === 404;
}

export function useUndeleted(tables: Table[] | undefined): Table[] | undefined {
  const deleted = useStore(deletedIds);
  return tables?.filter(({ id }) => !deleted.includes(id));
}

export function useTable(id: string): { table?: Table; error: unknown; isDeleted: boolean } {
  const isDeleted = useStore(deletedIds).includes(id);
  const read = async (): Promise<Table | undefined> =>
    deletedIds.get().includes(id) ? undefined : api.tables.get(id).catch(noticeDeletion(id));
  const { data, error } = useQuery(['tables', id], read);
  return { table: isDeleted ? undefined : data, error, isDeleted };
}

/** Every page of the list. */
export function useAllTables(): Pick<SWRResponse<Table[], unknown>, 'data' | 'error' | 'isLoading'> {
  const { data, error, isLoading } = useQuery(['tables', 'all'], () =>
    everyPage((page) => api.tables.list(page)),
  );
  return { data: useUndeleted(data), error, isLoading };
}

export async function updateTable(id: string, changes: TableChanges, client: Toolyard = api): Promise<void> {
  try {
    const table = await client.tables.update(id, changes).catch(noticeDeletion(id));
    await mutate(['tables', id], table, { revalidate: false });
  } finally {
    refresh('tables');
  }
}

export async function deleteTable(id: string): Promise<void> {
  await api.tables.delete(id).catch((error: unknown) => {
    if (!isNotFound(error)) throw error;
  });
  markDeleted(id);
}
