import { z } from 'zod';
import { Id, Limit, PageQuery, Text, Timestamp } from './common.js';
import { Citation } from './turns.js';

export const Document = z.object({
  file_id: Id,
  filename: z.string(),
  file_type: z.string(),
  file_size: z.int(),
  sha256: z
    .string()
    .nullable()
    .describe('Of its bytes, in hex. Null if they were not kept, or came from 0.1.0'),
  upload_time: Timestamp,
  status: z.enum(['pending', 'processing', 'completed', 'failed']),
  error: z.string().nullable().describe('Why it failed'),
  warning: z
    .string()
    .nullable()
    .describe('Pages that are missing or in doubt, and what a model could not add; the rest is searchable'),
  page_count: z.int().nullable().describe('Pages or slides, once read'),
  ocr_pages: z.int().describe('How many pages are pictures, which OCR reads'),
  ocr_pages_done: z.int().describe('How many of those OCR has been through'),
  replaces: Id.nullable().describe(
    'The file of the same name that answers until this one is completed, and then goes',
  ),
});
export type Document = z.infer<typeof Document>;

export const DocumentQuery = PageQuery.extend({
  search: Text.max(500).optional().describe('Gives only the documents whose names contain this'),
  status: Document.shape.status.optional(),
});
export type DocumentQuery = z.infer<typeof DocumentQuery>;

export const DocumentStatusEvent = z.object({
  type: z.literal('document_status'),
  conversation_id: Id.optional().describe("Of a conversation's document"),
  library_id: Id.optional().describe("Of a library's document"),
  document: Document,
  fraction: z.number(),
});
export type DocumentStatusEvent = z.infer<typeof DocumentStatusEvent>;

export const Mindmap = z.object({
  mindmap_content: z.string().nullable().describe('A Markdown outline; null until one is made'),
  document_names: z.array(z.string()),
  truncated: z.boolean().describe("The model's reply was cut off, so topics are missing"),
  warning: z.string().nullable().describe('What was cut, or made without the model'),
  unmapped_documents: z.int().describe('How many completed documents it lacks, such as those added since'),
  updated_at: Timestamp.nullable(),
});
export type Mindmap = z.infer<typeof Mindmap>;

export const InLibrary = z.object({
  library_id: Id.nullable().describe("Null for a conversation's own document"),
  library: z.string().nullable().describe("The library's name"),
});

export const Passage = z.object({
  chunk_id: Id,
  file_id: Id,
  filename: z.string(),
  ...InLibrary.shape,
  upload_time: Timestamp,
  page: z.int().nullable(),
  section: z.string().describe('The headings above it, joined by ` > `'),
  content: z.string(),
  newer_version: Citation.shape.newer_version,
});
export type Passage = z.infer<typeof Passage>;

const Sources = z
  .array(
    Passage.omit({ library: true, upload_time: true, section: true, content: true, newer_version: true }),
  )
  .describe('The first few passages behind it');

export const Entity = z.object({
  entity_name: z.string(),
  entity_type: z.string(),
  description: z.string(),
  mentions: z.int().describe('How many passages name it'),
  sources: Sources,
});
export type Entity = z.infer<typeof Entity>;

export const Relationship = z.object({
  src_id: z.string().describe('An entity_name'),
  tgt_id: z.string().describe('An entity_name'),
  description: z.string(),
  keywords: z.string().describe('Its themes, where a model described it'),
  weight: z.number().describe('How many passages state it'),
  sources: Sources,
});
export type Relationship = z.infer<typeof Relationship>;

export const Graph = z.object({
  entities: z.array(Entity),
  relationships: z.array(Relationship),
  chunks: z.array(Passage).describe('With `?entity=`, the passages that name it, best first'),
});
export type Graph = z.infer<typeof Graph>;

export const GraphQuery = z.object({
  limit: Limit.describe('The most entities to give'),
  entity: Text.max(500).optional().describe('A name or part of one; gives that entity and its neighbours'),
  related: Text.max(500)
    .optional()
    .describe('With `entity`: gives the relationship of the two, and the passages that state it'),
  search: Text.max(500).optional().describe('Gives only the entities whose names contain this'),
});
export type GraphQuery = z.infer<typeof GraphQuery>;

export const IfExists = z
  .enum(['keep', 'replace'])
  .optional()
  .describe(
    'What becomes of a document of the same name. A conversation keeps it by default; a library always replaces it',
  );

export const Attachment = z.object({
  file_ids: z
    .array(Text.max(100))
    .min(1)
    .optional()
    .describe("Documents of the workspace's libraries, or of the user's conversations in it"),
  if_exists: IfExists,
});
export type Attachment = z.infer<typeof Attachment>;
