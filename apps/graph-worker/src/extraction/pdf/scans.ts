import { ILLEGIBLE, Layout, type Rect } from '../../ocr/scan.js';
import { quantile } from '../../ocr/statistics.js';
import type { Box } from './geometry.js';
import { type Line, linesOf } from './lines.js';
import type { ScanPlan } from './scan-plan.js';

/** What OCR has read so far: each page's `Layout`, as JSON. */
export type Scans = Map<number, string>;

const DEFAULT_BODY_SIZE = 10;

/** Adds to each page that has a plan the lines that OCR found on it. */
export function withScans(pages: Line[][], plans: Map<number, ScanPlan>, scans: Scans): Line[][] {
  const printed = pages.filter((_, i) => (plans.get(i + 1)?.part ?? 'pictures') === 'pictures').flat();
  const bodySize =
    quantile(
      printed,
      0.5,
      ({ size }) => size,
      ({ text }) => text.length,
    ) || DEFAULT_BODY_SIZE;
  return pages.map((own, i) => {
    const [plan, json] = [plans.get(i + 1), scans.get(i + 1)];
    if (!plan) return own;
    const layout = json === undefined ? undefined : Layout.parse(JSON.parse(json));
    const read = layout ? linesOfScan(layout, i + 1, bodySize) : [];
    if (plan.part === 'unmapped') return read.length > 0 ? read : own.filter(saysSomething);
    if (!layout || transcribes(own, read)) return own;
    if (plan.part === 'pictures')
      return withPictures(own, read, plan, (layout.height * bodySize) / layout.bodySize);
    if (lettersOf(own).length > lettersOf(read).length) return [...own, ...read];
    // A stamp's size says nothing of the page's headings.
    return [...read, ...own.map((line) => ({ ...line, size: Math.min(line.size, bodySize) }))];
  });
}

function saysSomething({ text }: Line): boolean {
  return text.replaceAll(ILLEGIBLE, '').trim() !== '';
}

/** Puts what was read after the text that stands over it, and so under the right heading. `height` is the frame's, as `read` is scaled. */
function withPictures(
  own: Line[],
  read: Line[],
  { pictures, frame }: { pictures: Box[]; frame: Box },
  height: number,
): Line[] {
  const after = new Map<Line | undefined, Line[]>();
  for (const line of read) {
    const y = frame.bottom + (line.y / height) * (frame.top - frame.bottom);
    const picture = pictures.find(({ bottom, top }) => bottom <= y && y <= top) ?? frame;
    const above = own.filter((each) => each.y >= picture.top);
    const inColumn = above.filter(({ left, right }) => left < picture.right && picture.left < right);
    const candidates = inColumn.length > 0 ? inColumn : above;
    const lowest = Math.min(...candidates.map((each) => each.y));
    const previous = candidates.findLast((each) => each.y === lowest);
    // Far below the page, it is no further row of a table that stands before it.
    const placed = { ...line, y: line.y - 10 * (height + frame.top), inMargin: false, isPictured: true };
    if (!after.get(previous)?.push(placed)) after.set(previous, [placed]);
  }
  return [...(after.get(undefined) ?? []), ...own.flatMap((line) => [line, ...(after.get(line) ?? [])])];
}

/** Scaled so that its body text has the size of the document's, by which headings are told. */
function linesOfScan(
  { width, height, pieces, rules, ...scan }: Layout,
  page: number,
  bodySize: number,
): Line[] {
  const scale = bodySize / scan.bodySize;
  const items = pieces.map(({ text, left, right, y, size }) => ({
    str: text,
    transform: [1, 0, 0, 1, left * scale, (height - y) * scale],
    width: (right - left) * scale,
    height: size * scale,
    fontName: 'scan',
  }));
  const boxOf = ({ left, top, right, bottom }: Rect): Box => ({
    left: left * scale,
    right: right * scale,
    top: (height - top) * scale,
    bottom: (height - bottom) * scale,
  });
  return linesOf(items, page, [0, 0, width * scale, height * scale], { rules: rules.map(boxOf) });
}

/** A scanner may have laid its own reading over the picture, which then has most of what ours has. */
function transcribes(own: Line[], read: Line[]): boolean {
  const known = lettersOf(own);
  const triples = lettersOf(read).match(/.{3}/gu) ?? [];
  return triples.filter((triple) => known.includes(triple)).length > 0.8 * triples.length;
}

function lettersOf(lines: Line[]): string {
  return lines.map(({ text }) => text.replace(/[^\p{L}\p{N}]/gu, '')).join('');
}
