import { z } from 'zod';
import { Id, Text, Timestamp } from './common.js';
import { Conversation } from './conversations.js';

export const Library = z.object({
  id: Id,
  name: z.string(),
  description: z.string().nullable(),
  documents: Conversation.shape.documents,
  created_at: Timestamp,
});
export type Library = z.infer<typeof Library>;

export const NewLibrary = z.object({
  name: Text.trim()
    .min(1)
    .max(200)
    .regex(/^\P{Cc}*$/u, 'must be one line of text')
    .describe('Unique in its workspace, whatever the letter case'),
  description: Text.trim().max(2000).nullish(),
});
export type NewLibrary = z.infer<typeof NewLibrary>;

export const LibraryPatch = NewLibrary.partial();
export type LibraryPatch = z.infer<typeof LibraryPatch>;
