import { z } from 'zod';
import { Id } from './common.js';

/** A number or a date in an answer. One that is traced to no call and no citation was given in the question. */
export const Figure = z.object({
  text: z.string(),
  start: z.int().describe('Its offset in the answer, in UTF-16 units'),
  traced: z.boolean(),
  call_id: Id.optional().describe("The call whose result has it. It may be an earlier turn's"),
  row: z.int().optional().describe("Of the result's cell, from 0"),
  column: z.int().optional(),
  citation: z.int().optional().describe('The number of the cited passage that has it'),
});
export type Figure = z.infer<typeof Figure>;
