import type { Table } from '@toolyard/contracts';

export { fold } from '@toolyard/agent';

const MAX_CHOICES = 30;

/** For a message about a table that was not found. `source` names a connected database. */
export function tableChoices(tables: Pick<Table, 'pg_table_name'>[], source: string | null = null): string {
  if (tables.length === 0 && source === null)
    return 'The user has no tables yet, and can upload a CSV or Excel file to make one.';
  if (tables.length === 0) return `${source} has no table that may be read.`;
  const names = tables.slice(0, MAX_CHOICES).map((table) => table.pg_table_name);
  const rest = tables.length > MAX_CHOICES ? `, and ${tables.length - MAX_CHOICES} more` : '';
  return `${source === null ? "The user's tables" : `The tables of ${source}`} are: ${names.join(', ')}${rest}.`;
}
