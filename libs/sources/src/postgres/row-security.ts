import { z } from 'zod';
import type { Catalogue } from '../catalogue-reader.js';
import { someOf, tooPrivileged } from '../source-errors.js';
import type { TableDefinition } from '../stored-tables.js';
import type { PostgresTable } from './catalogue.js';
import { type PostgresConnection, readerSql } from './connect.js';
import { Policies, policiesOf, settingsIn, showsAllRows, whyRowsAreWithheld } from './policies.js';
import { makingsOf, readViews, type View } from './views.js';

/**
 * Each way in which one relation shows another's rows. A view reads with its owner's rights unless it is a
 * `security_invoker`, and a parent and a child of inheritance show rows under their own policies alone.
 */
const PASSAGES = `
  WITH passages AS (
    SELECT ev_class AS outer_id, refobjid AS inner_id, array_remove(array_agg(DISTINCT attname::text), NULL) AS columns
    FROM pg_rewrite JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = pg_rewrite.oid
    LEFT JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
    WHERE ev_type = '1' AND refclassid = 'pg_class'::regclass AND refobjid <> ev_class GROUP BY 1, 2
    UNION ALL
    SELECT pair.*, '{}' FROM pg_inherits JOIN pg_class ON oid = inhrelid AND NOT relispartition,
      LATERAL (VALUES (inhrelid, inhparent), (inhparent, inhrelid)) pair
    UNION ALL
    SELECT inhrelid, inhparent, '{}' FROM pg_inherits JOIN pg_class ON oid = inhrelid AND relispartition AND relkind = 'r'
  )
  SELECT outer_id::text, inner_id::text, columns, nspname || '.' || i.relname AS name, nspname::text AS schema,
    i.relname::text AS table, i.relrowsecurity AS is_secured, o.relkind = 'm' AS is_copy,
    o.relkind IN ('v', 'm') AS is_view,
    i.relrowsecurity AND CASE
      WHEN o.relkind <> 'v' THEN true
      WHEN array_to_string(o.reloptions, ',') ~* 'security_invoker=(t|on|y|1)' THEN NOT row_security_active(i.oid)
      ELSE rolsuper OR rolbypassrls OR (pg_has_role(o.relowner, i.relowner, 'USAGE') AND NOT i.relforcerowsecurity)
    END AS skips_policies,
    ${policiesOf('i.oid')} AS policies
  FROM passages JOIN pg_class o ON o.oid = outer_id JOIN pg_class i ON i.oid = inner_id
  JOIN pg_namespace ON pg_namespace.oid = i.relnamespace JOIN pg_roles ON pg_roles.oid = o.relowner
  WHERE nspname NOT IN ('pg_catalog', 'information_schema') AND NOT o.relrowsecurity`;

const Passage = z.object({
  outer_id: z.string(),
  inner_id: z.string(),
  name: z.string(),
  schema: z.string(),
  table: z.string(),
  columns: z.array(z.string()),
  is_secured: z.boolean(),
  is_copy: z.boolean(),
  is_view: z.boolean(),
  skips_policies: z.boolean(),
  policies: Policies,
});
type Passage = z.infer<typeof Passage>;

/** Makes sure that the settings which are handed to the database do narrow what each caller reads. */
export class RowSecurity {
  private readonly byOuter = new Map<string, Passage[]>();

  private constructor(
    private readonly database: string,
    private readonly settings: string[],
    private readonly views: Map<string, View>,
    passages: Passage[],
  ) {
    for (const each of passages)
      this.byOuter.set(each.outer_id, [...(this.byOuter.get(each.outer_id) ?? []), each]);
  }

  static async read(connection: PostgresConnection, settings: string[]): Promise<RowSecurity> {
    const passages = z.array(Passage).parse(await connection.rows(PASSAGES));
    const names = settings.map((name) => name.toLowerCase());
    return new RowSecurity(connection.route.login.database, names, await readViews(connection), passages);
  }

  apply(chosen: PostgresTable[]): Catalogue {
    const isPerCaller = this.settings.length > 0;
    if (isPerCaller) this.refuseExemptLogin(chosen);
    const leaking = isPerCaller ? chosen.filter(({ id }) => this.leaks(id)) : [];
    const kept = chosen.filter((table) => !leaking.includes(table));
    const tables = kept.map((table) => this.definitionOf(table));
    const isNarrowed = ({ id, row_secured }: PostgresTable, at: number): boolean =>
      row_secured ||
      tables[at]?.filters_itself === true ||
      this.passagesFrom(id, ({ is_view }) => is_view).some(({ is_secured }) => is_secured);
    const shared = isPerCaller ? kept.filter((table, at) => !isNarrowed(table, at)) : [];
    const opened = isPerCaller
      ? kept.filter(({ row_secured, policies }) => row_secured && showsAllRows(policies))
      : [];
    const reasons = new Set(tables.flatMap(({ withheld_because }) => withheld_because ?? []));
    const list = (some: { name: string }[]): string => someOf(some.map(({ name }) => name));
    const warnings = [
      leaking.length > 0 &&
        `Left out, because they show rows without the row security of the tables behind them: ${list(leaking)}. A view keeps it with ALTER VIEW … SET (security_invoker = true).`,
      shared.length > 0 &&
        `Every caller reads all rows of these, which have no row security: ${list(shared)}.`,
      opened.length > 0 &&
        `Every caller reads all rows of these, where a policy for the login says USING (true): ${list(opened)}.`,
      ...[...reasons].map(
        (reason) =>
          `The row security of ${list(tables.filter(({ withheld_because }) => withheld_because === reason))} ${reason}, so rows may be missing.`,
      ),
    ];
    return { tables, warnings: warnings.filter((warning) => warning !== false) };
  }

  private refuseExemptLogin(chosen: PostgresTable[]): void {
    const exempt = chosen.filter(({ row_secured, security_applies }) => row_secured && !security_applies);
    if (exempt.length === 0) return;
    throw tooPrivileged(
      `Row security doesn't apply to that login on ${someOf(exempt.map(({ name }) => name))}, since it is the owner or has BYPASSRLS. Every caller would read all rows.`,
      readerSql(this.database, [...new Set(chosen.map(({ schema }) => schema))]),
    );
  }

  private definitionOf({ id, security_applies, policies, ...table }: PostgresTable): TableDefinition {
    // A view can read a setting itself, or through a function.
    const row_secured = table.row_secured || (table.kind === 'view' && this.settings.length > 0);
    const reads = this.passagesFrom(id, ({ is_view }) => is_view);
    const stack = [id, ...reads.map(({ inner_id }) => inner_id)].flatMap(
      (each) => this.views.get(each) ?? [],
    );
    const binding = [
      ...(security_applies ? [policies] : []),
      ...reads
        .filter((read) => read.is_secured && !read.skips_policies && !read.is_copy)
        .map((read) => read.policies),
    ];
    return {
      ...table,
      row_secured,
      row_count: row_secured ? null : table.row_count,
      withheld_because: binding.map((each) => whyRowsAreWithheld(each, this.settings)).find(Boolean),
      filters_itself:
        row_secured &&
        stack.some(({ sql, calls_function }) => calls_function || sql.includes('current_setting(')),
      ...makingsOf(stack),
      reads: reads.map(({ name, schema, table: own, columns, is_secured }) => ({
        name,
        schema,
        table: own,
        columns,
        row_secured: is_secured,
      })),
    };
  }

  /** A view that reads one of the settings does its own filtering. A materialized view holds everyone's rows. */
  private leaks(id: string): boolean {
    const filtersItself = ({ outer_id, is_copy }: Passage): boolean =>
      !is_copy &&
      settingsIn(this.views.get(outer_id)?.sql ?? '').some((name) => this.settings.includes(name));
    const holdsSecuredRows = (copy: string): boolean =>
      this.passagesFrom(copy, () => true).some((passage) => passage.is_secured || filtersItself(passage));
    return this.passagesFrom(id, (passage) => !filtersItself(passage)).some(
      ({ skips_policies, is_copy, outer_id }) => skips_policies || (is_copy && holdsSecuredRows(outer_id)),
    );
  }

  private passagesFrom(start: string, follows: (passage: Passage) => boolean): Passage[] {
    const found: Passage[] = [];
    const reached = new Set([start]);
    for (const id of reached) {
      for (const passage of this.byOuter.get(id)?.filter(follows) ?? []) {
        found.push(passage);
        reached.add(passage.inner_id);
      }
    }
    return found;
  }
}
