import { z } from 'zod';
import type { TableDefinition } from '../stored-tables.js';
import type { PostgresConnection } from './connect.js';

/** A dependency on a builtin function is not recorded, and an extension's is taken to read no table. */
const VIEWS = `
  SELECT c.oid::text AS id, coalesce(pg_get_viewdef(c.oid), '') AS sql, EXISTS (
    SELECT FROM pg_rewrite JOIN pg_depend called ON classid = 'pg_rewrite'::regclass AND objid = pg_rewrite.oid
    WHERE ev_class = c.oid AND refclassid = 'pg_proc'::regclass AND NOT EXISTS (
      SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = called.refobjid AND deptype = 'e')
  ) AS calls_function
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('v', 'm') AND nspname !~ '^pg_' AND nspname <> 'information_schema'`;

const View = z.object({ id: z.string(), sql: z.string(), calls_function: z.boolean() });
export type View = z.infer<typeof View>;

/** The server prints an alias only where a value gets a new name, and `.*` only for a whole row. */
const ALIAS = /\bAS (?:"((?:[^"]|"")+)"|(\w+))/g;
const WHOLE_ROW = /[\w"]\.\*/;

/** Every view, by its id, whether the login may read it or not. */
export async function readViews(connection: PostgresConnection): Promise<Map<string, View>> {
  const views = z.array(View).parse(await connection.rows(VIEWS));
  return new Map(views.map((view) => [view.id, view]));
}

/** `stack` is a view and all the views beneath it. */
export function makingsOf(stack: View[]): Pick<TableDefinition, 'aliases' | 'is_opaque'> {
  const aliases = stack.flatMap(({ sql }) =>
    Array.from(sql.matchAll(ALIAS), ([, quoted, bare = '']) =>
      (quoted?.replaceAll('""', '"') ?? bare).toLowerCase(),
    ),
  );
  return {
    aliases: [...new Set(aliases)],
    is_opaque: stack.some(({ sql, calls_function }) => calls_function || WHOLE_ROW.test(sql)),
  };
}
