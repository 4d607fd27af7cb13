import { z } from 'zod';
import { Id, PageQuery, Text, Timestamp } from './common.js';

export const Conversation = z.object({
  id: Id,
  workspace_id: Id,
  title: z.string().nullable().describe('Taken from the first question, unless one was given'),
  created_at: Timestamp,
  active_at: Timestamp.describe('When it was last asked something or given a document'),
  documents: z.object({ pending: z.int(), processing: z.int(), completed: z.int(), failed: z.int() }),
});
export type Conversation = z.infer<typeof Conversation>;

export const ConversationFields = z.object({ title: Text.trim().max(500).nullish() });
export type ConversationFields = z.infer<typeof ConversationFields>;

export const ConversationQuery = PageQuery.extend({
  order: z.enum(['created', 'activity']).default('created').describe('By `created_at` or by `active_at`'),
});
export type ConversationQuery = z.infer<typeof ConversationQuery>;
