import { z } from 'zod';
import type { Catalogue, CatalogueRequest } from '../catalogue-reader.js';
import { ColumnDefinition, TableDefinition } from '../stored-tables.js';
import type { PostgresConnection } from './connect.js';
import { Policies, policiesOf } from './policies.js';
import { RowSecurity } from './row-security.js';

const columnNames = (table: string, numbers: string): string => `ARRAY(
  SELECT attname::text FROM unnest(${numbers}) WITH ORDINALITY AS key (number, place)
  JOIN pg_attribute ON attrelid = ${table} AND attnum = number ORDER BY place)`;

/**
 * `information_schema` shows no constraints to a login that only reads. A partition is left out, since it would
 * get round its parent's hidden columns and policies, and so is whatever an extension brought.
 */
const TABLES = `
  SELECT c.oid::text AS id, nspname || '.' || relname AS name, nspname::text AS schema, relname::text AS table,
    CASE WHEN relkind IN ('r', 'p') THEN 'table' ELSE 'view' END AS kind,
    obj_description(c.oid, 'pg_class') AS comment,
    CASE WHEN reltuples > 0 THEN round(reltuples::float8) WHEN relkind = 'p' THEN (
      SELECT round(sum(part.reltuples::float8)) FROM pg_inherits JOIN pg_class part ON part.oid = inhrelid
      WHERE inhparent = c.oid AND part.reltuples > 0) END AS row_count,
    relrowsecurity AS row_secured, row_security_active(c.oid) AS security_applies,
    NOT has_table_privilege(c.oid, 'SELECT') AS partly_readable,
    (SELECT coalesce(json_agg(json_build_object(
        'name', attname, 'nullable', NOT attnotnull, 'comment', col_description(c.oid, attnum),
        'type', CASE t.typtype WHEN 'e' THEN 'enum' WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod)
          ELSE format_type(atttypid, atttypmod) END,
        'family', CASE WHEN t.typcategory = 'S' THEN 'text'
          WHEN t.typcategory IN ('N', 'D') AND t.typname !~ '^(reg|oid$|money$)' THEN 'ordered' ELSE 'other' END,
        'unique', EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisunique AND indisvalid
          AND indnkeyatts = 1 AND indkey[0] = attnum AND indpred IS NULL),
        'labels', (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid)
      ) ORDER BY attnum), '[]')
      FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
      WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND has_column_privilege(c.oid, attnum, 'SELECT')
    ) AS columns,
    coalesce((SELECT ${columnNames('conrelid', 'conkey')} FROM pg_constraint
      WHERE conrelid = c.oid AND contype = 'p'), '{}') AS primary_key,
    (SELECT coalesce(json_agg(json_build_object(
        'columns', ${columnNames('conrelid', 'conkey')}, 'table', other_schema.nspname || '.' || other.relname,
        'references', ${columnNames('confrelid', 'confkey')}) ORDER BY conname), '[]')
      FROM pg_constraint JOIN pg_class other ON other.oid = confrelid
      JOIN pg_namespace other_schema ON other_schema.oid = other.relnamespace
      WHERE conrelid = c.oid AND contype = 'f' AND NOT other.relispartition) AS foreign_keys,
    ${policiesOf('c.oid')} AS policies
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition
    AND nspname !~ '^pg_' AND nspname <> 'information_schema' AND ($1::text[] IS NULL OR nspname = ANY($1))
    AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
  ORDER BY nspname, relname`;

export const PostgresTable = TableDefinition.extend({
  id: z.string(),
  columns: z.array(ColumnDefinition),
  security_applies: z.boolean(),
  policies: Policies,
});
export type PostgresTable = z.infer<typeof PostgresTable>;

export async function readPostgresCatalogue(
  connection: PostgresConnection,
  { schemas, session_settings, choose, timeoutMs }: CatalogueRequest,
): Promise<Catalogue> {
  await connection.rows(
    `BEGIN READ ONLY; SET LOCAL search_path = pg_catalog; SET LOCAL jit = off; SET LOCAL statement_timeout = ${timeoutMs}`,
  );
  const readable = z.array(PostgresTable).parse(await connection.rows(TABLES, [schemas ?? null]));
  const tables = choose(readable.filter(({ columns }) => columns.length > 0));
  const security = await RowSecurity.read(connection, Object.keys(session_settings ?? {}));
  await connection.rows('ROLLBACK');
  return security.apply(tables);
}
