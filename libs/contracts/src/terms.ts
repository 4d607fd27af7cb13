import { z } from 'zod';
import { Id, Text, Timestamp } from './common.js';

const Wording = Text.trim().min(1).max(200);

export const Term = z.object({
  id: Id,
  term: z.string(),
  definition: z.string(),
  synonyms: z.array(z.string()),
  created_at: Timestamp,
  updated_at: Timestamp,
});
export type Term = z.infer<typeof Term>;

export const NewTerm = z.object({
  term: Wording.describe('As people say it, such as `active customer`. Unique in its workspace'),
  definition: Text.trim().min(1).max(2000).describe('In words or SQL. Name the tables that it rests on'),
  synonyms: z.array(Wording).max(50).optional().describe('Other ways to say it, in any language'),
});
export type NewTerm = z.infer<typeof NewTerm>;

export const TermPatch = NewTerm.partial();
export type TermPatch = z.infer<typeof TermPatch>;
