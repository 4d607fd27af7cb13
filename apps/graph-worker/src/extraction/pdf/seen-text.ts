import { blendsIn, WHITE } from '../common/colours.js';
import { type Box, contains, directionOf, Neighbourhoods, type Point, turned } from './geometry.js';
import type { TextItem } from './lines.js';
import type { Glyph, Painting, Shape } from './paint.js';

/** In font sizes above the baseline: a line through the letters, and neither under nor over them. */
const STRIKE = { from: 0.15, to: 0.55 };
/** In font sizes. A line that runs on further past the text is a table's or a chart's. */
const STRIKE_OVERHANG = 1.5;
const MIN_SIZE = 1;
/** A page that paints less than this share of its text shows it in some other way, as a scan with a text layer does. */
const MIN_PAINTED_SHARE = 0.2;
/** In font sizes. */
const LETTER_GAP = 0.1;

/** The text that a person sees and would take as current. `strikeOuts` are the areas that annotations strike out. */
export function seenText({ glyphs, shapes }: Painting, strikeOuts: Box[], page: Box): TextItem[] {
  const around = new Neighbourhoods(shapes, page, 10);
  const isTextLayer = glyphs.filter(({ isPainted }) => isPainted).length < glyphs.length * MIN_PAINTED_SHARE;
  // A string that is only partly cut off, as in a narrow cell, is kept whole.
  const inView = new Set(
    glyphs.filter((glyph) => contains(glyph.clip, middleOf(glyph))).map(({ order }) => order),
  );
  const seen = glyphs.filter(
    (glyph) =>
      glyph.size >= MIN_SIZE &&
      inView.has(glyph.order) &&
      !strikeOuts.some((box) => contains(box, middleOf(glyph))) &&
      (glyph.isPainted ? !isPaintedOver(glyph, around) : isTextLayer || isOnPicture(glyph, around)),
  );
  const struck = struckOf(seen, around);
  for (const glyph of seen) if (glyph.isPainted && isCamouflaged(glyph, around)) struck.add(glyph);
  return itemsOf(seen, struck);
}

function middleOf({ origin: [x, y], along: [dx, dy], width, size }: Glyph): Point {
  return [x + (dx * width) / 2 - dy * size * 0.3, y + (dy * width) / 2 + dx * size * 0.3];
}

function shapesAt(glyph: Glyph, around: Neighbourhoods<Shape>): Shape[] {
  const middle = middleOf(glyph);
  return around.near(middle).filter((shape) => contains(shape, middle));
}

function isOnPicture(glyph: Glyph, around: Neighbourhoods<Shape>): boolean {
  return shapesAt(glyph, around).some(({ kind }) => kind === 'picture');
}

function isPaintedOver(glyph: Glyph, around: Neighbourhoods<Shape>): boolean {
  return shapesAt(glyph, around).some(
    ({ kind, order, covers }) => kind !== 'rule' && covers && order > glyph.order,
  );
}

/** In the colour of what is behind it. Like a struck letter, it has its room in the line. */
function isCamouflaged(glyph: Glyph, around: Neighbourhoods<Shape>): boolean {
  const shapes = shapesAt(glyph, around).filter(({ kind }) => kind !== 'rule');
  const behind = shapes.findLast(({ order, kind }) => order < glyph.order && kind !== 'stroke');
  // Only an opaque rectangle is sure to be the colour behind the letter.
  const background = behind ? behind.covers && behind.colour : WHITE;
  return blendsIn(glyph.colour, background || undefined);
}

function struckOf(glyphs: Glyph[], around: Neighbourhoods<Shape>): Set<Glyph> {
  const crossed = new Map<Shape, Glyph[]>();
  for (const glyph of glyphs) {
    for (const shape of around.near(middleOf(glyph))) {
      if (shape.kind !== 'rule' || !crosses(shape, glyph)) continue;
      const others = crossed.get(shape);
      if (others) others.push(glyph);
      else crossed.set(shape, [glyph]);
    }
  }
  return new Set([...crossed].flatMap(([rule, under]) => (endsWithText(rule, under) ? under : [])));
}

function crosses(rule: Box, glyph: Glyph): boolean {
  const { left, right, bottom, top } = turned(rule, directionOf(glyph.along));
  const [x, y] = uprightOrigin(glyph);
  const height = ((bottom + top) / 2 - y) / glyph.size;
  const middle = x + glyph.width / 2;
  return (
    right - left > glyph.width / 2 + top - bottom &&
    left < middle &&
    middle < right &&
    height > STRIKE.from &&
    height < STRIKE.to
  );
}

function endsWithText(rule: Box, under: Glyph[]): boolean {
  const [first] = under;
  if (!first) return false;
  const { left, right } = turned(rule, directionOf(first.along));
  const reach = first.size * STRIKE_OVERHANG;
  const starts = under.map((glyph) => ({ start: uprightOrigin(glyph)[0], width: glyph.width }));
  return (
    starts.some(({ start }) => start - left < reach) &&
    starts.some(({ start, width }) => right - start - width < reach)
  );
}

function uprightOrigin({ origin: [x, y], along }: Glyph): Point {
  const [cos, sin] = directionOf(along);
  return [x * cos + y * sin, y * cos - x * sin];
}

/** Joins the letters that touch. Struck ones keep their room as a blank, so that they leave no gap like a table's. */
function itemsOf(glyphs: Glyph[], struck: Set<Glyph>): TextItem[] {
  const items: TextItem[] = [];
  let previous: Glyph | undefined;
  for (const glyph of glyphs) {
    const { origin, along, width, size, fontName } = glyph;
    const text = struck.has(glyph) && glyph.text.trim() ? '' : glyph.text;
    const item = items.at(-1);
    const gap = previous && gapBetween(previous, glyph);
    if (
      item &&
      gap !== undefined &&
      Math.abs(gap) < size * LETTER_GAP &&
      !/\s/.test(`${previous?.text}${text}`)
    ) {
      item.str += text;
      item.width += gap + width;
    } else {
      const transform = [along[0] * size, along[1] * size, -along[1] * size, along[0] * size, ...origin];
      items.push({ str: text, transform, width, height: size, fontName });
    }
    previous = glyph;
  }
  return items;
}

/** Undefined unless the two are set alike, on one baseline. */
function gapBetween(previous: Glyph, glyph: Glyph): number | undefined {
  const [x, y] = [glyph.origin[0] - previous.origin[0], glyph.origin[1] - previous.origin[1]];
  const [dx, dy] = previous.along;
  const isAlike = previous.fontName === glyph.fontName && Math.abs(previous.size - glyph.size) < 0.1;
  return isAlike && Math.abs(y * dx - x * dy) < glyph.size * 0.05
    ? x * dx + y * dy - previous.width
    : undefined;
}
