import { z } from 'zod';

/** Words that stand together on a line. `y` is their baseline. */
export const Piece = z.object({
  text: z.string(),
  left: z.number(),
  right: z.number(),
  y: z.number(),
  size: z.number(),
});
export type Piece = z.infer<typeof Piece>;

export const Rect = z.object({ left: z.number(), top: z.number(), right: z.number(), bottom: z.number() });
export type Rect = z.infer<typeof Rect>;

/** In pixels, from the top left of the page as it lies upright and straight. */
export const Layout = z.object({
  width: z.number(),
  height: z.number(),
  /** The font size of most of the text. */
  bodySize: z.number(),
  /** In reading order. */
  pieces: z.array(Piece),
  rules: z.array(Rect),
});
export type Layout = z.infer<typeof Layout>;

/** What OCR made of one page. */
export const Scan = z.object({
  outcome: z.enum(['read', 'unsure', 'unread']),
  layout: Layout,
  /** The figures and Chinese words that may be misread. */
  doubts: z.array(z.string()),
});
export type Scan = z.infer<typeof Scan>;

export const BLANK: Scan = {
  outcome: 'read',
  layout: { width: 1, height: 1, bodySize: 1, pieces: [], rules: [] },
  doubts: [],
};
export const UNREAD: Scan = { ...BLANK, outcome: 'unread' };

/** The largest picture that is decoded, at four bytes a pixel. A4 at 600 dpi has 35 million. */
export const MAX_PIXELS = 80_000_000;

/** Stands for a cell or a word that could not be read, which must not pass for an empty one. */
export const ILLEGIBLE = '[illegible]';
