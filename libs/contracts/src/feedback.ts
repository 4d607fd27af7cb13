import { z } from 'zod';
import { Id, PageQuery, Text, Timestamp } from './common.js';

export const Rating = z.enum(['up', 'down']);
export type Rating = z.infer<typeof Rating>;

export const NewFeedback = z.object({ rating: Rating, comment: Text.trim().max(5000).nullish() });
export type NewFeedback = z.infer<typeof NewFeedback>;

/** All of a turn that feedback shares with the workspace's editors. */
export const Feedback = z.object({
  turn_id: Id,
  user_id: Id,
  user_name: z.string(),
  rating: Rating,
  comment: z.string().nullable(),
  query: z.string(),
  answer: z.string(),
  agent: z.string().nullable(),
  statements: z
    .array(z.object({ sql: z.string(), source: z.string().nullable(), succeeded: z.boolean() }))
    .describe("The turn's queries, in order, without their rows"),
  reviewed: z.boolean(),
  updated_at: Timestamp.describe('When the user gave it'),
});
export type Feedback = z.infer<typeof Feedback>;

export const FeedbackQuery = PageQuery.extend({
  rating: Rating.optional(),
  reviewed: z.stringbool().optional(),
});
export type FeedbackQuery = z.infer<typeof FeedbackQuery>;

export const FeedbackPatch = z.object({ reviewed: z.boolean() });
export type FeedbackPatch = z.infer<typeof FeedbackPatch>;
