import './jitless.js';
import { Chart, Passage, Rows, WritePreview } from '@toolyard/contracts';
import { z } from 'zod';

/** The parts of the built-in tools' results that their cards show. */
export const results = {
  tables: z.object({
    tables: z.array(
      z.object({
        display_name: z.string(),
        description: z.string().nullish(),
        row_count: z.number().nullable(),
      }),
    ),
  }),
  schema: z.object({
    table: z.object({
      columns: z.array(z.object({ name: z.string(), type: z.string(), comment: z.string().nullish() })),
    }),
  }),
  rows: Rows.extend({ truncated: z.boolean() }),
  hints: z.object({ hints: z.array(z.string()).min(1) }),
  write: z.object({
    affected_rows: z.number(),
    change_id: z.string().nullish(),
    warning: z.string().nullish(),
  }),
  chart: z.object({ chart: Chart }),
  mindmap: z.object({ mindmap_content: z.string() }),
  unfinished: z.object({ unfinished_documents: z.int().positive() }),
  passages: z.object({ raw_data: z.object({ chunks: z.array(Passage).min(1) }) }),
  image: z.object({ image_url: z.string() }),
  web: z.object({
    results: z.array(z.object({ title: z.string(), url: z.string(), snippet: z.string() })).min(1),
  }),
  prose: z.object({ result: z.string() }),
  preview: WritePreview,
};
