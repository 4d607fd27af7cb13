import type { TableDefinition } from '../stored-tables.js';

/** The server stores a view with every name in backticks, each `*` spelt out, and an alias on each output. */
const NAME = '`(?:[^`]|``)+`';
const ANY_NAME = new RegExp(NAME, 'g');
const RELATION = new RegExp(String.raw`(?:from|join) (?:lateral )?\(*(${NAME})\.(${NAME})`, 'gi');
const STORED_FUNCTION = new RegExp(String.raw`${NAME}\(`);
const ALIAS = new RegExp(String.raw`(?:(?:select |distinct |,)(?:${NAME}\.)*(${NAME}))? AS (${NAME})`, 'g');

type Makings = Pick<TableDefinition, 'reads' | 'aliases' | 'is_opaque'>;

const unquoted = (name = ''): string => name.slice(1, -1).replaceAll('``', '`');

/** Follows views down to their tables. `sqlOf` is empty where the login lacks SHOW VIEW. */
export function traceViews(
  tables: TableDefinition[],
  sqlOf: (view: TableDefinition) => string,
): TableDefinition[] {
  const byPlace = new Map(tables.map((table) => [`${table.schema}\0${table.table}`, table]));

  const makingsOf = (view: TableDefinition): Makings => {
    const makings = { reads: [] as NonNullable<Makings['reads']>, aliases: [] as string[], is_opaque: false };
    const views = new Set([view]);
    for (const each of views) {
      const sql = sqlOf(each);
      const names = new Set(Array.from(sql.matchAll(ANY_NAME), ([name]) => unquoted(name).toLowerCase()));
      makings.is_opaque ||= !sql || STORED_FUNCTION.test(sql);
      for (const [, column, alias] of sql.matchAll(ALIAS))
        if (column?.toLowerCase() !== alias?.toLowerCase())
          makings.aliases.push(unquoted(alias).toLowerCase());
      for (const [, db, table] of sql.matchAll(RELATION)) {
        const inner = byPlace.get(`${unquoted(db)}\0${unquoted(table)}`);
        makings.is_opaque ||= !inner;
        if (!inner) continue;
        if (inner.kind === 'view') views.add(inner);
        const columns = inner.columns.map(({ name }) => name).filter((name) => names.has(name.toLowerCase()));
        makings.reads.push({ name: inner.name, schema: inner.schema, table: inner.table, columns });
      }
    }
    return makings;
  };
  return tables.map((table) => (table.kind === 'view' ? { ...table, ...makingsOf(table) } : table));
}
