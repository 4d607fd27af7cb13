import { z } from 'zod';
import { someOf } from '../source-errors.js';

/** The policies that decide which rows of a table the login reads. */
export const policiesOf = (table: string): string => `(
  SELECT coalesce(json_agg(json_build_object(
    'condition', pg_get_expr(polqual, polrelid), 'is_permissive', polpermissive)), '[]')
  FROM pg_policy WHERE polrelid = ${table} AND polcmd IN ('r', '*') AND polqual IS NOT NULL
    AND EXISTS (SELECT FROM unnest(polroles) role WHERE CASE role WHEN 0 THEN true ELSE pg_has_role(role, 'USAGE') END))`;

export const Policies = z.array(z.object({ condition: z.string(), is_permissive: z.boolean() }));
export type Policies = z.infer<typeof Policies>;

export function settingsIn(sql: string): string[] {
  const names = Array.from(sql.matchAll(/current_setting\('([^']+\.[^']+)'/g), ([, name = '']) => name);
  return [...new Set(names.map((name) => name.toLowerCase()))];
}

/** One permissive policy that passes every row makes the other permissive ones idle. */
export function showsAllRows(policies: Policies): boolean {
  return (
    policies.every(({ is_permissive }) => is_permissive) &&
    policies.some(({ condition }) => condition === 'true')
  );
}

/** Row security drops rows without a word, so a count would be too low in silence. `settings` are those that are set. */
export function whyRowsAreWithheld(policies: Policies, settings: string[]): string | undefined {
  if (!policies.some(({ is_permissive }) => is_permissive)) return "has no policy for the source's login";
  if (showsAllRows(policies)) return undefined;
  const needed = settingsIn(policies.map(({ condition }) => condition).join(' '));
  const unset = needed.filter((name) => !settings.includes(name));
  if (unset.length > 0) return `reads ${someOf(unset)}, which session_settings doesn't set`;
  return settings.length > 0 ? undefined : "limits what the source's login sees";
}
