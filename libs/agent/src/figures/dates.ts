import { MONTHS } from './wording.js';

export const DATE_PARTS = ['year', 'month', 'day', 'hour', 'minute', 'second'] as const;
export type DateParts = Partial<Record<(typeof DATE_PARTS)[number], number>>;

export interface DateMention {
  text: string;
  start: number;
  /** 03/04/2025 has two. */
  readings: DateParts[];
}

const YEAR = String.raw`(?<year>[12]\d{3})`;
const MONTH = '(?<month>1[0-2]|0?[1-9])';
const DAY = String.raw`(?<day>3[01]|[12]\d|0?[1-9])`;
const NAMED_MONTH = `(?<month>${MONTHS.join('|')}|Sept|${MONTHS.map((name) => name.slice(0, 3)).join('|')})\\.?`;
const ORDINAL = '(?:st|nd|rd|th)?';
const HALF = String.raw`(?<half>[AaPp](?:[Mm]|\.[Mm]\.))`;
const TIME = String.raw`(?<hour>2[0-3]|[01]?\d):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d)(?:\.\d+)?)?(?: ?${HALF})?`;
const ZONE = String.raw`(?:Z|[+-]\d\d:?\d\d)?`;

/** Longest first: a later one doesn't see what an earlier one has taken. */
const SHAPES = [
  `${YEAR}[-/.]${MONTH}[-/.]${DAY}(?:[T ]${TIME}${ZONE})?`,
  `(?:${YEAR} ?年 ?)?${MONTH} ?月(?: ?${DAY} ?[日号])?`,
  `(?<either>\\d\\d?)[/.-](?<or>\\d\\d?)[/.-]${YEAR}`,
  `${DAY}${ORDINAL} (?:of )?${NAMED_MONTH}(?:,? ${YEAR})?`,
  `${NAMED_MONTH} ${DAY}${ORDINAL}(?:,? ${YEAR})?`,
  `${NAMED_MONTH},? ${YEAR}`,
  `${YEAR}[-/](?<month>1[0-2]|0[1-9])`,
  `(?<half>下午|晚上)(?<hour>1[01]|0?[1-9])[:点](?:(?<minute>[0-5]\\d)分?)?`,
  TIME,
  `(?<hour>1[0-2]|[1-9]) ?${HALF}`,
].map((shape) => new RegExp(String.raw`(?<![A-Za-z\d_]|\d[.,])${shape}(?![A-Za-z\d%]|[.,]\d)`, 'g'));

function readingsOf(groups: Record<string, string | undefined>): DateParts[] {
  const parts: DateParts = {};
  for (const part of DATE_PARTS) if (groups[part]) parts[part] = Number(groups[part]);
  const named = MONTHS.findIndex((name) => groups.month && name.startsWith(groups.month));
  if (named >= 0) parts.month = named + 1;
  if (groups.half && parts.hour !== undefined)
    parts.hour = (parts.hour % 12) + (/[p下晚]/i.test(groups.half) ? 12 : 0);
  if (!groups.either) return [parts];
  const [either, or] = [Number(groups.either), Number(groups.or)];
  return [
    { ...parts, day: either, month: or },
    { ...parts, day: or, month: either },
  ];
}

/** The dates and times in a text, and the text with those blanked out. */
export function takeDates(text: string): { dates: DateMention[]; rest: string } {
  const dates: DateMention[] = [];
  let rest = text;
  for (const shape of SHAPES) {
    // `matchAll` copies its pattern, which costs more than a search of a cell.
    if (rest.search(shape) < 0) continue;
    for (const { 0: written, index, groups = {} } of rest.matchAll(shape))
      dates.push({ text: written, start: index, readings: readingsOf(groups) });
    rest = rest.replaceAll(shape, (written) => '\n'.repeat(written.length));
  }
  return { dates, rest };
}

/** A date may say less than the one that it stands for, but nothing else. */
export function isSameDate({ readings }: DateMention, known: DateParts): boolean {
  return readings.some((parts) => DATE_PARTS.every((part) => (parts[part] ?? known[part]) === known[part]));
}
