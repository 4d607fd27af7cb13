import { z } from 'zod';
import { Id, Text, Timestamp } from './common.js';

const MAX_LISTED = 1000;

/** It is also part of a model's id on `/v1`. */
export const AgentName = z
  .string()
  .normalize()
  .trim()
  .min(1)
  .max(80)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'must be one line of text');

export const Instructions = Text.max(32_000);

export const Agent = z.object({
  id: Id,
  name: z.string(),
  instructions: z.string().nullable(),
  model: z.string().nullable().describe('Null for the default one'),
  tools: z.array(z.string()).nullable().describe('Null for all'),
  library_ids: z.array(Id).nullable().describe('Null for all'),
  source_ids: z.array(Id).nullable().describe('Null for all'),
  starters: z.array(z.string()).describe('Questions to offer before the first one is asked'),
  created_at: Timestamp,
});
export type Agent = z.infer<typeof Agent>;

export const NewAgent = z.object({
  name: AgentName.describe('Unique in the workspace, whatever its letter case'),
  instructions: Instructions.nullish(),
  model: Text.min(1).nullish().describe('One of `GET /api/models`'),
  tools: z.array(Text).max(MAX_LISTED).nullish().describe('All, if left out or null'),
  library_ids: z.array(Id).max(MAX_LISTED).nullish().describe('All, if left out or null'),
  source_ids: z.array(Id).max(MAX_LISTED).nullish().describe('All, if left out or null'),
  starters: z.array(Text.trim().min(1).max(500)).max(20).nullish(),
});
export type NewAgent = z.infer<typeof NewAgent>;

export const AgentPatch = NewAgent.partial();
export type AgentPatch = z.infer<typeof AgentPatch>;
