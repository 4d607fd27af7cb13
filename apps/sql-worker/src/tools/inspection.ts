// What the two inspect tools say of tables. An upload and a source's table have the same fields.
import { type DataIndex, type IndexedTable, shownValues, sqlTableName } from '@toolyard/agent';
import type { JsonObject, Table } from '@toolyard/contracts';
import { estimateTokens } from '@toolyard/platform';
import { tableChoices } from '../table-search.js';

/** So that a wide table's values never crowd its columns out of what the model is shown. */
const CONTENTS_TOKENS = 1500;

interface TableSummary extends Pick<Table, 'pg_table_name' | 'display_name' | 'description'> {
  column_count: number;
  /** An estimate for a source's table, and null where there is none. */
  row_count: number | null;
}

export function summarise(table: IndexedTable): TableSummary {
  const { name, title, description, columns, row_count } = table.profile;
  return {
    pg_table_name: table.source.name === null ? name : sqlTableName(table),
    display_name: title ?? table.ownName,
    description: description ?? null,
    column_count: columns.length,
    row_count: row_count ?? null,
  };
}

/** By column, as far as there is room: its range, and its values or some examples. */
export function contentsOf({ profile }: IndexedTable): JsonObject {
  const contents = profile.columns.flatMap((column): [string, JsonObject][] => {
    const { name, min, max } = column;
    const { values, complete } = shownValues(column);
    if (values.length > 0) return [[name, complete ? { values } : { examples: values }]];
    return min === undefined ? [] : [[name, { min, max }]];
  });
  let room = CONTENTS_TOKENS;
  return Object.fromEntries(contents.filter((entry) => (room -= estimateTokens(JSON.stringify(entry))) >= 0));
}

/** What else there is to ask for, when a name or keyword has found nothing. */
export function choicesIn(index: DataIndex, source: string | null): string {
  return tableChoices(index.tablesOf(source).map(summarise), source) + otherPlaces(index, source);
}

/** Empty, or sentences with a space in front. */
export function otherPlaces({ sources }: DataIndex, source: string | null): string {
  const others = sources.map(({ name }) => name).filter((name) => name !== source);
  const databases = others.filter((name) => name !== null);
  return (
    (others.includes(null) ? ' For the uploaded tables, leave source out.' : '') +
    (databases.length > 0
      ? ` For the tables of a connected database, pass source: ${databases.join(', ')}.`
      : '')
  );
}
