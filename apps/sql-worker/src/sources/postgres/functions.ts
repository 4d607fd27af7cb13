import type { PostgresConnection } from '@toolyard/sources';
import pg from 'pg';
import { z } from 'zod';
import { BuiltinNames, Builtins, BUILTINS_QUERY } from '../../guard/builtins.js';

/**
 * The login's own path stays, since the operators of citext and the like are found through it, and policies and
 * views may call functions that rely on it.
 */
const SEARCH_PATH = `
  SELECT ARRAY(
    SELECT name::text FROM pg_catalog.unnest(pg_catalog.current_schemas(false)) name WHERE name <> 'pg_catalog'
    UNION ALL SELECT nspname::text FROM pg_catalog.pg_extension JOIN pg_catalog.pg_namespace n ON n.oid = extnamespace
      WHERE extname = 'citext'
  ) AS schemas`;

/** What the database adds on that path. An extension's immutable function reads no table. */
const ADDITIONS = `
  WITH functions AS (
    SELECT proname::text AS name, pronargs > 0 AND pronargs - pronargdefaults <= 1 AS unary,
      provolatile = 'i' AND NOT prosecdef AND EXISTS (
        SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e') AS pure
    FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace WHERE nspname = ANY($1)
  )
  SELECT ARRAY(SELECT name FROM functions GROUP BY name HAVING bool_and(pure)
      EXCEPT SELECT proname::text FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace) AS pure,
    ARRAY(SELECT DISTINCT name FROM functions WHERE NOT pure) AS own,
    ARRAY(SELECT DISTINCT name FROM functions WHERE unary AND NOT pure) AS own_unary,
    ARRAY(SELECT unnest(ARRAY[relname::text, '_' || relname]) FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
      WHERE nspname = ANY($1) AND reltype <> 0 AND relkind <> 'c'
      EXCEPT SELECT typname::text FROM pg_type WHERE typnamespace = 'pg_catalog'::regnamespace) AS row_types`;

const names = z.array(z.string());
const Additions = z.object({ pure: names, own: names, own_unary: names, row_types: names });

/** Which functions and types a statement may name in a database that has its own, which can read any table. */
export class SourceFunctions extends Builtins {
  private readonly own: Set<string>;
  private readonly ownUnary: Set<string>;
  private readonly rowTypes: Set<string>;
  private readonly builtins: Builtins;

  private constructor(
    builtins: z.infer<typeof BuiltinNames>,
    additions: z.infer<typeof Additions>,
    /** As the value of the setting. */
    readonly searchPath: string,
  ) {
    super({ ...builtins, pure: [...builtins.pure, ...additions.pure] });
    this.builtins = new Builtins(builtins);
    this.own = new Set(additions.own);
    this.ownUnary = new Set(additions.own_unary);
    this.rowTypes = new Set(additions.row_types);
  }

  static async read(connection: PostgresConnection): Promise<SourceFunctions> {
    const first = async <Row>(row: z.ZodType<Row>, sql: string, values?: unknown[]): Promise<Row> =>
      row.parse((await connection.rows(sql, values))[0]);
    const { schemas } = await first(z.object({ schemas: names }), SEARCH_PATH);
    await connection.rows('BEGIN READ ONLY; SET LOCAL search_path = pg_catalog; SET LOCAL jit = off');
    const builtins = await first(BuiltinNames, BUILTINS_QUERY);
    const additions = await first(Additions, ADDITIONS, [schemas]);
    await connection.rows('ROLLBACK');
    const path = ['pg_catalog', ...schemas].map((schema) => pg.escapeIdentifier(schema));
    return new SourceFunctions(builtins, additions, path.join(', '));
  }

  /** The database has a function of a builtin's name, which a call could resolve to. */
  isOverloaded(name: string): boolean {
    return this.own.has(name);
  }

  /** A table's type would tell its columns. */
  override allowsType(name: string): boolean {
    return super.allowsType(name) && !this.rowTypes.has(name);
  }

  override allowsField(name: string): boolean {
    return this.builtins.allowsField(name) && !this.ownUnary.has(name);
  }
}
