import { wordsOf } from '@toolyard/documents/text';
import type { Block } from '../block.js';
import { withMargins } from '../common/margins.js';
import { couldBeHeading, endsSentence, joinLines, levelByNumbering, startsListItem } from '../lines.js';
import type { Line } from './lines.js';
import { splitRunningHeads } from './running-heads.js';
import { tablesOf } from './tables.js';

export interface Bookmark {
  title: string;
  level: number;
  page: number;
}

interface Paragraph extends Line {
  lineCount: number;
  /** Set on a table, which takes a paragraph's place. */
  rows?: Block[];
}

const HEADING_SCALE = 1.12;

/** Gathers lines into paragraphs, and finds the headings: by the outline, or else by font and numbering. */
export function layOut(pages: Line[][], bookmarks: Bookmark[]): Block[] {
  const lines = pages.flat().filter(({ isPictured }) => !isPictured);
  const body = {
    size: commonest(lines, ({ size }) => size) ?? 0,
    font: commonest(lines, ({ font }) => font),
  };
  const { body: bodyPages, heads } = splitRunningHeads(pages, body.size);
  const tables = tablesOf(bodyPages);
  const paragraphs = bodyPages.flatMap((each) => paragraphsOf(each, tables));

  const isLarge = ({ size, text, isPictured }: Paragraph): boolean =>
    !isPictured && size >= body.size * HEADING_SCALE && couldBeHeading(text.replace('\t', ' '));
  const sizes = [...new Set(paragraphs.filter(isLarge).map(({ size }) => size))].sort((a, b) => b - a);
  const byLook = paragraphs.map((paragraph, i) => {
    if (paragraph.isPictured) return undefined;
    const next = paragraphs[i + 1];
    // A byline or a date is large too, but has nothing under it.
    const isByline =
      i > 0 && paragraph.page === 1 && next?.page === 1 && !next.isPictured && next.size >= paragraph.size;
    if (isLarge(paragraph)) return isByline ? undefined : sizes.indexOf(paragraph.size);
    const numbered = levelByNumbering(paragraph.text);
    if (numbered !== undefined) return sizes.length + numbered;
    const isBold =
      paragraph.lineCount <= 2 &&
      paragraph.font !== body.font &&
      paragraph.size >= body.size &&
      /^[\p{Lu}\p{sc=Han}\d]/u.test(paragraph.text);
    const opensText = next !== undefined && next.font === body.font && next.lineCount > 1;
    return isBold && opensText && couldBeHeading(paragraph.text) ? sizes.length + 2 : undefined;
  });
  const byOutline = levelsByOutline(paragraphs, bookmarks);
  const hasOutline = byOutline.filter(Boolean).length > 1;

  const blocks = paragraphs.flatMap(({ text, page, rows }, i) => {
    if (rows) return rows;
    // An outline seldom lists the title, which is the largest text of the first page.
    const title = page === 1 && byLook[i] === 0 ? 0 : undefined;
    return { text, page, level: hasOutline ? (byOutline[i] ?? title) : byLook[i] };
  });
  return withMargins(blocks, heads);
}

function levelsByOutline(paragraphs: Paragraph[], bookmarks: Bookmark[]): (number | undefined)[] {
  const signature = (page: number, text: string): string =>
    `${page} ${wordsOf(text).join('').replace(/^\d+/, '')}`;
  const levels = new Map(bookmarks.map(({ page, title, level }) => [signature(page, title), level]));
  return paragraphs.map(({ page, text, lineCount }) =>
    lineCount <= 3 ? levels.get(signature(page, text)) : undefined,
  );
}

function paragraphsOf(lines: Line[], tables: Map<Line, Block[]>): Paragraph[] {
  const steps = lines.map((line, i) => Math.round((lines[i - 1]?.y ?? 0) - line.y));
  const leading = commonest(lines, (_, i) => steps[i]) ?? 0;
  const groups: [Line, ...Line[]][] = [];
  for (const [i, line] of lines.entries()) {
    const group = groups.at(-1);
    const previous = lines[i - 1];
    const isProse = previous && !tables.has(previous) && !tables.has(line);
    if (group && isProse && continues(previous, line, leading)) group.push(line);
    else groups.push([line]);
  }
  return groups.map((group) => ({
    ...group[0],
    text: tables.has(group[0]) ? '' : joinLines(group.map(({ text }) => text)),
    lineCount: group.length,
    rows: tables.get(group[0]),
  }));
}

function continues(previous: Line, line: Line, leading: number): boolean {
  if (previous.isPictured !== line.isPictured) return false;
  if (Math.abs(previous.size - line.size) > 0.5 || startsListItem(line.text)) return false;
  if (/\p{Ll}-$/u.test(previous.text.slice(-2))) return true;
  if ([previous, line].some(({ text }) => text.includes('\t') || levelByNumbering(text) !== undefined))
    return false;
  const step = previous.y - line.y;
  // Upwards is the top of the next column.
  if (step < 0) return !endsSentence(previous.text) && previous.font === line.font;
  if (step > Math.max(Math.min(leading, line.size * 2) * 1.2, line.size * 1.3)) return false;
  if (/^\p{Ll}/u.test(line.text)) return true;
  const isIndented = line.left - previous.left > line.size * 0.7 && endsSentence(previous.text);
  const endsShort =
    previous.right - previous.left < (line.right - line.left) * (endsSentence(previous.text) ? 0.85 : 0.6);
  return !isIndented && !endsShort;
}

/** The value that most of the characters have. */
function commonest<Value>(lines: Line[], valueOf: (line: Line, index: number) => Value): Value | undefined {
  const characters = new Map<Value, number>();
  for (const [i, line] of lines.entries()) {
    const value = valueOf(line, i);
    characters.set(value, (characters.get(value) ?? 0) + line.text.length);
  }
  return [...characters].sort((a, b) => b[1] - a[1])[0]?.[0];
}
