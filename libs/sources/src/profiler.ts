import { PROFILE_VALUE_CHARS, PROFILE_VALUES } from '@toolyard/contracts';
import { storable } from '@toolyard/platform';
import pg from 'pg';
import { z } from 'zod';
import type { SourceConnection } from './dialer.js';
import { quoteMysql } from './mysql/connect.js';
import type { ColumnDefinition, ColumnProfiles, TableDefinition } from './stored-tables.js';

/** These bound what profiling costs the database, however large a table is. */
const MAX_ROWS = 100_000;
const MAX_CELLS = 1_000_000;
const MAX_COLUMNS = 200;
export const PROFILE_TIMEOUT_MS = 3000;

const Totals = z.record(z.string(), z.coerce.string().nullable());
const ValueCount = z.object({ place: z.coerce.number(), value: z.string(), times: z.coerce.number() });

interface Syntax {
  quote(name: string): string;
  asText(value: string): string;
  run(connection: SourceConnection, sql: string): Promise<unknown[]>;
}

const POSTGRES: Syntax = {
  quote: (name) => pg.escapeIdentifier(name),
  asText: (value) => `${value}::text`,
  async run(connection, sql) {
    await connection.rows(
      `BEGIN READ ONLY; SET LOCAL search_path = pg_catalog; SET LOCAL jit = off; SET LOCAL DateStyle = ISO;
       SET LOCAL TimeZone = UTC; SET LOCAL statement_timeout = ${PROFILE_TIMEOUT_MS}`,
    );
    return connection.rows(sql).finally(() => connection.rows('ROLLBACK'));
  },
};

const MYSQL: Syntax = {
  quote: quoteMysql,
  asText: (value) => `CONVERT(${value} USING utf8mb4) COLLATE utf8mb4_bin`,
  run: (connection, sql) => connection.rows(sql),
};

export interface Measurement {
  profile: ColumnProfiles;
  /** Set if every row was read. */
  rowCount?: number;
}

/** Reads a table's first rows. Ranges and shares are given only if those were all, since a part's would mislead. */
export async function measure(
  connection: SourceConnection,
  table: TableDefinition,
  visible: ColumnDefinition[],
): Promise<Measurement> {
  const syntax = connection.dialect === 'PostgreSQL' ? POSTGRES : MYSQL;
  const columns = visible.filter(({ family }) => family !== 'other').slice(0, MAX_COLUMNS);
  if (columns.length === 0) return { profile: [] };
  const texts = columns.filter(({ family }) => family === 'text');
  const limit = Math.min(MAX_ROWS, Math.floor(MAX_CELLS / Math.max(1, texts.length)));
  const firstRows = (selection: string): string =>
    `(SELECT ${selection} FROM ${syntax.quote(table.schema)}.${syntax.quote(table.table)} LIMIT ${limit + 1}) t`;

  const aggregates = columns.flatMap(({ family }, at) => [
    `count(c${at}) AS filled${at}`,
    ...(family === 'ordered' ? ['min', 'max'] : []).map(
      (end) => `${syntax.asText(`${end}(c${at})`)} AS ${end}${at}`,
    ),
  ]);
  const selection = columns.map(({ name, family }, at) => {
    const column = syntax.quote(name);
    return `${family === 'text' ? `CASE WHEN ${column} IS NOT NULL THEN 1 END` : column} AS c${at}`;
  });
  const [row] = await syntax.run(
    connection,
    `SELECT count(*) AS total, ${aggregates.join(', ')} FROM ${firstRows(selection.join(', '))}`,
  );
  const totals = Totals.parse(row);
  const total = Number(totals.total);
  const sawAll = total <= limit;

  const counting = texts.map((column) => {
    const value = syntax.asText(`left(${syntax.quote(column.name)}, ${PROFILE_VALUE_CHARS + 1})`);
    return `(SELECT ${columns.indexOf(column)} AS place, value, count(*) AS times FROM ${firstRows(`${value} AS value`)}
      WHERE char_length(value) <= ${PROFILE_VALUE_CHARS} GROUP BY value ORDER BY 3 DESC, 2 LIMIT ${PROFILE_VALUES})`;
  });
  const counts = z
    .array(ValueCount)
    .parse(texts.length > 0 && total > 0 ? await syntax.run(connection, counting.join(' UNION ALL ')) : []);

  const profile = columns.map(({ name, family }, at): ColumnProfiles[number] => {
    const filled = Number(totals[`filled${at}`]);
    const null_share = sawAll && total > 0 ? 1 - filled / total : undefined;
    if (family === 'ordered') {
      const [min, max] = [totals[`min${at}`] ?? undefined, totals[`max${at}`] ?? undefined];
      return sawAll ? { name, null_share, min, max } : { name };
    }
    const own = counts.filter(({ place }) => place === at).sort((a, b) => b.times - a.times);
    return {
      name,
      null_share,
      values: own.map(({ value }) => storable(value)),
      unique: own[0]?.times === 1,
      complete: sawAll && own.reduce((sum, { times }) => sum + times, 0) === filled,
    };
  });
  return { profile, rowCount: sawAll ? total : undefined };
}
