import { ILLEGIBLE } from '../../ocr/scan.js';
import { sum } from '../../ocr/statistics.js';
import { annotationsOf, drawnBoxes } from './forms.js';
import { type Box, boxOf } from './geometry.js';
import { type Line, linesOf, type TextItem } from './lines.js';
import type { Pdf } from './open.js';
import { paintingOf } from './paint.js';
import { seenText } from './seen-text.js';
import { unmappedFonts } from './unmapped.js';

/** In font sizes. */
const BOX_TO_LABEL = 2;

export interface Page {
  lines: Line[];
  /** Its text as it is drawn, with its place on the page. */
  items: TextItem[];
  /** The share of its text whose fonts don't say which characters they show. */
  unmappedShare: number;
  pictures: Box[];
  /** How many shapes it fills, rules aside. */
  shapeCount: number;
  view: Box;
}

/** Reads a page, counted from 1, as a viewer shows it. */
export async function readPage(pdf: Pdf, number: number): Promise<Page> {
  const [page, layers] = await Promise.all([pdf.getPage(number), pdf.getOptionalContentConfig()]);
  const painting = await paintingOf(page, (layer) => layers.isVisible(layer) !== false);
  const { entries, strikeOuts } = await annotationsOf(page);
  page.cleanup();
  const seen = seenText(painting, strikeOuts, boxOf(page.view));
  const unmapped = unmappedFonts(painting.glyphs);
  const text = seen.map((item) => (unmapped.has(item.fontName) ? { ...item, str: ILLEGIBLE } : item));
  const boxes = drawnBoxes(painting.shapes).filter((box) => hasLabel(box, text));
  const rules = painting.shapes.filter(({ kind }) => kind === 'rule');
  return {
    lines: linesOf(text, number, page.view, { rules, entries: [...entries, ...boxes] }),
    items: seen,
    unmappedShare: lengthOf(seen.filter(({ fontName }) => unmapped.has(fontName))) / (lengthOf(seen) || 1),
    pictures: painting.shapes.filter(({ kind }) => kind === 'picture'),
    shapeCount: painting.shapes.filter(({ kind }) => kind === 'fill').length,
    view: boxOf(page.view),
  };
}

function lengthOf(items: TextItem[]): number {
  return sum(items, ({ str }) => str.length);
}

/** Text starts just after it, and none is in it: a box with a letter is a comb's, or has its own tick. */
function hasLabel({ transform: [, , , , left = 0, y = 0], width }: TextItem, text: TextItem[]): boolean {
  const offsets = text
    .filter(({ str, transform, height }) => str.trim() && Math.abs((transform[5] ?? 0) - y) < height * 0.6)
    .map(({ transform, height }) => ((transform[4] ?? 0) - left - width) / height);
  return (
    offsets.some((offset) => offset > -0.3 && offset < BOX_TO_LABEL) &&
    !offsets.some((offset) => offset > -1.1 && offset <= -0.3)
  );
}
