import { z } from 'zod';
import { Id, Text, Timestamp, TimeZone } from './common.js';

export const Breakage = z.object({
  code: z.enum(['source_missing', 'table_missing', 'column_missing', 'type_changed', 'column_ambiguous']),
  name: z.string().nullable().describe('Of the table, or of the column as `table.column`'),
  message: z.string(),
});
export type Breakage = z.infer<typeof Breakage>;

export const VerifiedQuery = z.object({
  id: Id,
  question: z.string(),
  sql: z.string(),
  source: z.string().nullable().describe("The source's name. Null for the uploaded tables"),
  broken: Breakage.nullable().describe(
    'The change of schema that broke it. The model is shown no broken query',
  ),
  user_id: Id.nullable().describe('The editor who last vouched for it'),
  user_name: z.string().nullable(),
  created_at: Timestamp,
  updated_at: Timestamp,
});
export type VerifiedQuery = z.infer<typeof VerifiedQuery>;

export const NewVerifiedQuery = z.object({
  question: Text.trim()
    .min(1)
    .max(2000)
    .describe('It has to stand by itself, with no conversation before it'),
  sql: Text.trim().min(1).max(20_000),
  source: Text.nullish().describe('As `execute_sql` takes it'),
});
export type NewVerifiedQuery = z.infer<typeof NewVerifiedQuery>;

export const VerifiedQueryPatch = NewVerifiedQuery.partial();
export type VerifiedQueryPatch = z.infer<typeof VerifiedQueryPatch>;

export const QueryRun = z.object({ timezone: TimeZone.optional() });
export type QueryRun = z.infer<typeof QueryRun>;
