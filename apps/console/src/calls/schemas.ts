import './jitless.js';
import { Chart, Passage, Rows, Table, WritePreview } from '@toolyard/contracts';
import { z } from 'zod';

/** The parts of the built-in tools' results that their cards show. */
export const results = {
  tables: z.object({
    tables: z.array(Table.pick({ display_name: true, description: true, row_count: true })),
  }),
  schema: z.object({ table: Table }),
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
