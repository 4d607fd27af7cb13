import type { SqlDialect } from '@toolyard/contracts';
import { logger } from '@toolyard/platform';
import { parseStatement } from '../guard/parse-statement.js';
import { bind, type Lookup } from '../lineage/bind.js';
import { readMysql } from '../lineage/read-mysql.js';
import { readPostgres } from '../lineage/read-postgres.js';
import { callsIn, expressionsOf, type Query, type Select, selectsIn } from '../lineage/syntax.js';
import type { CatalogueTable, QueryOutcome, SqlSource } from '../sources/sql-source.js';
import { SqlFailure } from '../sql-failure.js';
import { filtersIn } from './filters.js';
import { integerDivision } from './integer-division.js';
import { missingValues } from './missing-values.js';
import { repeatedRows, summariesIn } from './repeated-rows.js';
import { SqlText } from './sql-text.js';
import { ownName, type Statement } from './statement.js';
import { unknownColumns } from './unknown-columns.js';

const MAX_HINTS = 6;
/** A longer statement is a list of data, and following it would hold the event loop. */
const MAX_SQL_CHARS = 20_000;

const UNKNOWN_COLUMN = /^column .* does not exist|unknown column|no column/i;
const UNKNOWN_LABEL = /^invalid input value for enum/;

type Source = Pick<SqlSource, 'dialect' | 'catalogue' | 'query'>;

/**
 * What may have made a statement's result wrong, or made it fail. The checks ask `source`, so they see what its caller
 * sees. They take at most `timeoutMs` together, and never throw.
 */
export async function hintsFor(
  source: Source,
  sql: string,
  outcome: QueryOutcome | SqlFailure,
  timeoutMs: number,
): Promise<string[]> {
  if (sql.length > MAX_SQL_CHARS) return [];
  const hints: string[] = [];
  try {
    for await (const found of check(source, sql, outcome, timeoutMs)) hints.push(...found);
  } catch (error) {
    if (!(error instanceof RangeError)) logger.warn({ err: error }, 'a statement could not be checked');
  }
  return [...new Set(hints)].slice(0, MAX_HINTS);
}

async function* check(
  source: Source,
  sql: string,
  outcome: QueryOutcome | SqlFailure,
  timeoutMs: number,
): AsyncGenerator<string[]> {
  const failure = outcome instanceof SqlFailure ? outcome.message : undefined;
  if (failure !== undefined && !UNKNOWN_COLUMN.test(failure) && !UNKNOWN_LABEL.test(failure)) return;
  const query = await read(sql, source.dialect);
  const selects = query ? selectsIn(query) : [];
  if (!query || (failure === undefined && !hasAnythingToCheck(selects))) return;

  const names = selects.flatMap(({ relations }) => relations.flatMap(({ table }) => table?.name ?? []));
  // An unknown column may be that of a table which the statement has left out.
  const catalogue = await source.catalogue(failure === undefined ? [...new Set(names)] : undefined);
  bind(query, lookUpIn(catalogue, source.dialect));
  const statement = { text: new SqlText(sql, source.dialect), selects, probe: prober(source, timeoutMs) };

  if (outcome instanceof SqlFailure) {
    if (UNKNOWN_LABEL.test(outcome.message)) yield await missingValues(statement, 'unknown label');
    else yield unknownColumns(statement, catalogue);
    return;
  }
  const isBlank = outcome.rows.every((row) => row.every((cell) => Number(cell) === 0));
  yield await missingValues(statement, isBlank ? 'nothing found' : 'none');
  yield await repeatedRows(statement);
  yield await integerDivision(statement, outcome);
}

async function read(sql: string, dialect: SqlDialect): Promise<Query | undefined> {
  if (dialect !== 'PostgreSQL') {
    const { init, parse } = await import('@guanmingchiu/sqlparser-ts');
    await init();
    return readMysql(Object.values(parse(sql, 'mysql')[0] ?? {})[0], sql);
  }
  const { tree } = await parseStatement(sql);
  return 'SelectStmt' in tree ? readPostgres(tree.SelectStmt, sql) : undefined;
}

/** A statement with no filter value, division or summed join costs no look at the catalogue. */
function hasAnythingToCheck(selects: Select[]): boolean {
  const hasJoin = selects.some(({ relations }) => relations.length > 1);
  return selects.some(
    (select) =>
      filtersIn(select).length > 0 ||
      (hasJoin && summariesIn(select).length > 0) ||
      callsIn(expressionsOf(select)).some(({ name }) => name === '/'),
  );
}

function lookUpIn(catalogue: CatalogueTable[], dialect: SqlDialect): Lookup {
  const asRead = (name: string): string => (dialect === 'PostgreSQL' ? name : name.toLowerCase());
  return ({ schema, name }) => {
    const [stored, other] = catalogue.filter(
      (table) =>
        asRead(ownName(table)) === name && (schema === undefined || (table.schema ?? schema) === schema),
    );
    const fields = stored?.columns.map((column) => ({
      name: asRead(column.name),
      values: [],
      stored: column,
    }));
    return fields && !other ? { stored, fields } : undefined;
  };
}

function prober(source: Source, timeoutMs: number): Statement['probe'] {
  let deadline: number | undefined;
  return (sql) => {
    deadline ??= Date.now() + timeoutMs;
    const left = deadline - Date.now();
    if (left <= 0) return Promise.resolve('late');
    // The answer doesn't wait for the server to let go of a check that was cancelled.
    return new Promise((resolve) => {
      const cancel = new AbortController();
      const timer = setTimeout(() => {
        resolve('late');
        cancel.abort();
      }, left);
      source
        .query(sql, undefined, cancel.signal)
        .finally(() => clearTimeout(timer))
        .then(resolve, (error: unknown) => {
          logger.debug({ err: error }, 'a check of a statement failed');
          resolve('failed');
        });
    });
  };
}
