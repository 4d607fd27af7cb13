import type { SourceJoin } from '@toolyard/contracts';
import { z } from 'zod';
import type { Catalogue, CatalogueRequest } from '../catalogue-reader.js';
import { someOf } from '../source-errors.js';
import type { ColumnDefinition, TableDefinition } from '../stored-tables.js';
import { isSystemSchema, type MysqlConnection, ownSchemas } from './connect.js';
import { traceViews } from './views.js';

/** MySQL gives some of these as bytes, and upper-cases the names of those that have no alias. */
const text = z.coerce.string();
const Place = z.object({ db: text, tbl: text });
const PLACE = 'table_schema AS db, table_name AS tbl';

const TABLES = `SELECT ${PLACE}, table_type AS kind, table_comment AS note, table_rows AS estimate
  FROM information_schema.tables WHERE table_schema IN (?) AND table_type <> 'SEQUENCE' ORDER BY 1, 2`;
const TableRow = Place.extend({ kind: text, note: text.nullable(), estimate: z.coerce.number().nullable() });

const COLUMNS = `SELECT ${PLACE}, column_name AS name, column_type AS type, is_nullable AS nullable,
    column_comment AS note, privileges AS rights, column_key AS indexed
  FROM information_schema.columns WHERE table_schema IN (?) ORDER BY ordinal_position`;
const ColumnRow = Place.extend({
  name: text,
  type: text,
  nullable: text,
  note: text,
  rights: text,
  indexed: text,
});
type ColumnRow = z.infer<typeof ColumnRow>;

/** MariaDB's `table_constraints` is empty for a login that only reads. */
const KEYS = `SELECT ${PLACE}, constraint_name AS name, column_name AS col, referenced_table_schema AS other_db,
    referenced_table_name AS other_tbl, referenced_column_name AS other_col
  FROM information_schema.key_column_usage WHERE table_schema IN (?) ORDER BY constraint_name, ordinal_position`;
const KeyRow = Place.extend({
  name: text,
  col: text,
  other_db: text.nullable(),
  other_tbl: text.nullable(),
  other_col: text.nullable(),
});
type KeyRow = z.infer<typeof KeyRow>;

const VIEWS = `SELECT ${PLACE}, view_definition AS body FROM information_schema.views WHERE table_schema IN (?)`;
const ViewRow = Place.extend({ body: text.nullable() });

export async function readMysqlCatalogue(
  connection: MysqlConnection,
  { schemas, tables: chosen, choose, timeoutMs }: CatalogueRequest,
): Promise<Catalogue> {
  await connection.setTimeout(timeoutMs);
  const home = connection.route.login.database;
  const wanted = (schemas ?? (home ? [home] : await ownSchemas(connection))).filter(
    (schema) => !isSystemSchema(schema),
  );
  const read = async <Row>(sql: string, row: z.ZodType<Row>): Promise<Row[]> =>
    wanted.length > 0 ? z.array(row).parse(await connection.rows(sql, [wanted])) : [];
  const isHome = (db: string): boolean => db === home || (connection.foldsNames && db === home.toLowerCase());
  const nameOf = (db: string, table: string): string => (isHome(db) ? table : `${db}.${table}`);

  const columnsOf = byTable(await read(COLUMNS, ColumnRow));
  const keysOf = byTable(await read(KEYS, KeyRow));
  const viewsOf = byTable(await read(VIEWS, ViewRow));
  const tables = (await read(TABLES, TableRow)).map((row): TableDefinition => {
    const isView = row.kind.includes('VIEW');
    const readable = columnsOf(row).filter(({ rights }) => rights.includes('select'));
    const keys = keysOf(row);
    return {
      name: nameOf(row.db, row.tbl),
      schema: row.db,
      table: row.tbl,
      kind: isView ? 'view' : 'table',
      // A view's comment is the word VIEW.
      comment: (!isView && row.note) || null,
      row_count: row.estimate || null,
      columns: readable.map(columnOf),
      partly_readable: readable.length < columnsOf(row).length,
      primary_key: keys.filter(({ name }) => name === 'PRIMARY').map(({ col }) => col),
      foreign_keys: foreignKeys(keys, nameOf),
      row_secured: false,
    };
  });
  const undescribed = tables.filter(
    ({ kind, columns }) => !chosen && kind === 'view' && columns.length === 0,
  );
  const warnings = [
    connection.mayWrite &&
      'This login may also write. Toolyard never does, but a login with SELECT alone is safer.',
    undescribed.length > 0 &&
      `Left out, because the server doesn't tell their columns: ${someOf(undescribed.map(({ name }) => name))}. Such a view is broken, or calls a stored function on which the login lacks EXECUTE.`,
  ].filter((warning) => warning !== false);
  const traced = traceViews(
    tables,
    ({ schema, table }) => viewsOf({ db: schema, tbl: table })[0]?.body ?? '',
  );
  return { tables: choose(traced.filter(({ columns }) => columns.length > 0)), warnings };
}

function byTable<Row extends z.infer<typeof Place>>(rows: Row[]): (place: z.infer<typeof Place>) => Row[] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const key = `${row.db}\0${row.tbl}`;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(row);
  }
  return ({ db, tbl }) => groups.get(`${db}\0${tbl}`) ?? [];
}

function columnOf({ name, type, nullable, note, indexed }: ColumnRow): ColumnDefinition {
  const column = { name, nullable: nullable === 'YES', comment: note || null, unique: indexed === 'UNI' };
  if (type.startsWith('enum(')) {
    const labels = Array.from(type.matchAll(/'((?:[^']|'')*)'/g), ([, label = '']) =>
      label.replaceAll("''", "'").replaceAll('\\\\', '\\'),
    );
    return { ...column, type: 'enum', family: 'other', labels };
  }
  if (/^(\w*char|\w*text|set)\b/.test(type)) return { ...column, type, family: 'text' };
  const isOrdered = /^((tiny|small|medium|big)?int|decimal|float|double|date|datetime|timestamp|year)\b/.test(
    type,
  );
  return { ...column, type, family: isOrdered ? 'ordered' : 'other' };
}

function foreignKeys(keys: KeyRow[], nameOf: (db: string, table: string) => string): SourceJoin[] {
  const joins = new Map<string, SourceJoin>();
  for (const { name, col, other_db, other_tbl, other_col } of keys) {
    if (!other_db || !other_tbl || !other_col) continue;
    const join = joins.get(name) ?? { columns: [], table: nameOf(other_db, other_tbl), references: [] };
    join.columns.push(col);
    join.references.push(other_col);
    joins.set(name, join);
  }
  return [...joins.values()];
}
