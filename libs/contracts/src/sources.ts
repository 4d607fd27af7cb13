import { z } from 'zod';
import { Id, Text, Timestamp } from './common.js';

const Name = Text.trim().min(1).max(200);
const Description = Text.max(10_000);
const ColumnNames = z.array(Text.min(1).max(200)).min(1).max(32);

/** MariaDB is of the kind `mysql`. */
export const SourceKind = z.enum(['postgres', 'mysql']);
export type SourceKind = z.infer<typeof SourceKind>;

export const SqlDialect = z.enum(['PostgreSQL', 'MySQL', 'MariaDB']);
export type SqlDialect = z.infer<typeof SqlDialect>;

/** A name with a dot is the application's own, so no attribute can set `role` or a timeout. */
const SettingName = z
  .string()
  .regex(/^[a-z_]\w{0,62}(\.[a-z_]\w{0,62}){1,4}$/i, 'expected a name with a dot, such as app.customer_id');
export const SessionSettings = z.record(SettingName, Name, {
  error: ({ code }) =>
    code === 'invalid_key' ? 'expected a name with a dot, such as app.customer_id' : undefined,
});
export type SessionSettings = z.infer<typeof SessionSettings>;

export const Source = z.object({
  id: Id,
  name: z.string().describe('What the SQL tools take as `source`'),
  kind: SourceKind,
  dialect: SqlDialect,
  description: z.string().nullable(),
  address: z.string().nullable().describe('The URL without its password. Only owners are shown it'),
  schemas: z.array(z.string()).nullable().describe('The chosen schemas, or null for all'),
  tables: z.array(z.string()).nullable().describe('The chosen tables, or null for all'),
  session_settings: z.record(z.string(), z.string()),
  table_count: z.int(),
  warnings: z.array(z.string()).describe('What the last reading of the catalogue left out or found unwise'),
  refreshed_at: Timestamp,
  refresh_error: z.string().nullable().describe('Why the last refresh failed, if it did'),
  created_at: Timestamp,
});
export type Source = z.infer<typeof Source>;

const connectionFields = {
  url: Text.trim().max(2000).describe('`postgres://USER:PASSWORD@HOST:PORT/DATABASE`, or `mysql://…`'),
  ca_certificate: Text.max(500_000)
    .nullish()
    .describe("PEM. The authority behind the server's certificate, if it is not a public one"),
  schemas: z
    .array(Name)
    .min(1)
    .max(1000)
    .nullish()
    .describe("Left out, all on PostgreSQL, and the URL's database on MySQL"),
  tables: z.array(Name).min(1).max(10_000).nullish().describe('Left out, all that the login may read'),
  session_settings: SessionSettings.nullish().describe(
    "PostgreSQL settings for row security, each with the caller's attribute that fills it",
  ),
};

export const SourceTestRequest = z.object(connectionFields);
export type SourceTestRequest = z.infer<typeof SourceTestRequest>;

/** A URL in its place would put a password in lists and prompts. */
const SourceName = Name.refine((name) => !name.includes('://'), 'expected a name, not a URL');

export const NewSource = z.object({
  name: SourceName,
  description: Description.nullish(),
  ...connectionFields,
});
export type NewSource = z.infer<typeof NewSource>;

export const SourcePatch = NewSource.partial();
export type SourcePatch = z.infer<typeof SourcePatch>;

export const SourceTableKind = z.enum(['table', 'view']);

export const SourceTest = z.object({
  kind: SourceKind,
  dialect: SqlDialect,
  version: z.string(),
  tables: z.array(
    z.object({
      name: z.string(),
      schema: z.string(),
      kind: SourceTableKind,
      description: z.string().nullable(),
      row_count: z.number().nullable(),
      column_count: z.int(),
      row_secured: z.boolean(),
    }),
  ),
  warnings: z.array(z.string()),
});
export type SourceTest = z.infer<typeof SourceTest>;

export const SourceJoin = z.object({
  columns: ColumnNames,
  table: Name.describe('Another table of this source'),
  references: ColumnNames,
});
export type SourceJoin = z.infer<typeof SourceJoin>;

export const SourceTable = z.object({
  name: z.string().describe('`schema.table` on PostgreSQL'),
  kind: SourceTableKind,
  description: z.string().nullable().describe("An editor's, or else the database's comment"),
  row_count: z.number().nullable().describe('An estimate. Null for a large view, and under row security'),
  row_secured: z.boolean().describe('Its rows may differ by caller, so none of its values is stored'),
  columns: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      nullable: z.boolean(),
      description: z.string().nullable(),
      hidden: z.boolean().describe('No query can read it. Only editors and owners see it listed'),
    }),
  ),
  primary_key: z.array(z.string()),
  foreign_keys: z.array(SourceJoin).describe('Declared in the database'),
  joins: z.array(SourceJoin).describe('Added by editors'),
});
export type SourceTable = z.infer<typeof SourceTable>;

export const SourceTablePatch = z.object({
  description: Description.nullish().describe("Null brings back the database's comment"),
  columns: z
    .array(z.object({ name: Text, description: Description.nullish(), hidden: z.boolean().optional() }))
    .max(4096)
    .optional()
    .describe('Only those that change'),
  joins: z.array(SourceJoin).max(200).optional().describe('Replaces the added joins'),
});
export type SourceTablePatch = z.infer<typeof SourceTablePatch>;
