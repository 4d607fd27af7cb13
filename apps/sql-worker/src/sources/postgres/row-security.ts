import type { AnnotatedTable, PostgresConnection } from '@toolyard/sources';
import { z } from 'zod';
import { SqlFailure } from '../../sql-failure.js';
import { CatalogueOutdated } from '../source-session.js';

/** `$3` says which tables had row security when the catalogue was read. */
const SECURED = `
  SELECT relname::text AS name, NOT was_secured AS is_new, pg_catalog.row_security_active(c.oid) AS binds_login
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
  JOIN ROWS FROM (pg_catalog.unnest($1::name[]), pg_catalog.unnest($2::name[]), pg_catalog.unnest($3::bool[]))
    AS wanted (schema_name, table_name, was_secured) ON (nspname, relname) = (schema_name, table_name)
  WHERE was_secured OR relrowsecurity`;
const Secured = z.array(z.object({ name: z.string(), is_new: z.boolean(), binds_login: z.boolean() }));

/** Since the catalogue was read, a table may have gained or lost row security, or the login have become exempt. */
export async function checkRowSecurity(
  connection: PostgresConnection,
  reads: AnnotatedTable[],
  isPerCaller: boolean,
): Promise<void> {
  const tables = reads.flatMap(({ definition }) => [
    ...(definition.kind === 'table' ? [definition] : []),
    ...(definition.reads ?? []),
  ]);
  if (tables.length === 0) return;
  const secured = Secured.parse(
    await connection.rows(SECURED, [
      tables.map(({ schema }) => schema),
      tables.map(({ table }) => table),
      tables.map(({ row_secured = false }) => row_secured),
    ]),
  );
  if (secured.some(({ is_new }) => is_new)) throw new CatalogueOutdated();
  const exempt = secured.find(({ binds_login }) => !binds_login);
  if (isPerCaller && exempt)
    throw new SqlFailure(
      'source_too_privileged',
      `Nothing ran, because row security no longer applies to the source's login on ${exempt.name}. Tell the user that its owner has to look into it.`,
    );
}

/** Row security drops rows without an error. */
export function rowSecurityWarnings(reads: AnnotatedTable[]): string[] {
  return [...new Set(reads)].flatMap(({ definition: { name, withheld_because } }) =>
    withheld_because
      ? `The row security of ${name} ${withheld_because}, so rows may be missing. Say so.`
      : [],
  );
}
