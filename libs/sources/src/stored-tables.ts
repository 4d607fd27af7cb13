import { ColumnProfile, SourceJoin, SourceTableKind } from '@toolyard/contracts';
import { z } from 'zod';

export const ColumnDefinition = z.object({
  name: z.string(),
  type: z.string(),
  nullable: z.boolean(),
  comment: z.string().nullable(),
  /** `ordered` is a number, a date or a time. */
  family: z.enum(['text', 'ordered', 'other']),
  /** By a constraint or an index on it alone. */
  unique: z.boolean().optional(),
  /** Of an enum. */
  labels: z.array(z.string()).nullish(),
});
export type ColumnDefinition = z.infer<typeof ColumnDefinition>;

const TableName = z.object({ name: z.string(), schema: z.string(), table: z.string() });

/** What the database's catalogue says of a table or view. */
export const TableDefinition = TableName.extend({
  kind: SourceTableKind,
  comment: z.string().nullable(),
  row_count: z.number().nullable(),
  /** Those that the login may read. */
  columns: z.array(ColumnDefinition),
  /** It has others too. */
  partly_readable: z.boolean().optional(),
  primary_key: z.array(z.string()),
  foreign_keys: z.array(SourceJoin),
  row_secured: z.boolean(),
  /** Why callers may miss rows that are meant for them. It completes "Its row security…". */
  withheld_because: z.string().optional(),
  /** A view that may pick a caller's rows by a condition of its own, and not by a policy. */
  filters_itself: z.boolean().optional(),
  /** What a view is made from, at any depth. */
  reads: z
    .array(TableName.extend({ columns: z.array(z.string()), row_secured: z.boolean().optional() }))
    .optional(),
  /** In lower case, the names that a view, or one beneath it, gives to computed or renamed values. */
  aliases: z.array(z.string()).optional(),
  /** A view may read more than `reads` says: through a function or a whole row, or because its SQL is withheld. */
  is_opaque: z.boolean().optional(),
});
export type TableDefinition = z.infer<typeof TableDefinition>;

/** What editors have added. It is stored apart, so that it outlasts a time in which its table is gone. */
export const TableNotes = z.object({
  description: z.string().nullish(),
  columns: z
    .array(z.object({ name: z.string(), description: z.string().nullish(), hidden: z.boolean().optional() }))
    .default([]),
  joins: z.array(SourceJoin).default([]),
});
export type TableNotes = z.infer<typeof TableNotes>;

export const ColumnProfiles = z.array(ColumnProfile.extend({ name: z.string() }));
export type ColumnProfiles = z.infer<typeof ColumnProfiles>;

export const StoredTable = z.object({
  definition: TableDefinition,
  notes: TableNotes,
  profile: ColumnProfiles.nullish(),
});
export type StoredTable = z.infer<typeof StoredTable>;
