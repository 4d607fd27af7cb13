import type { Citation, Figure } from '@toolyard/contracts';
import { type AmountMention, findAmounts } from './amounts.js';
import { chooseMatch, type Match } from './choose-match.js';
import { type DateMention, isSameDate, takeDates } from './dates.js';
import { Evidence, YEAR } from './evidence.js';
import { blank, proseOf } from './prose.js';
import { errorOf } from './rounding.js';

export interface Grounds {
  /** Each as JSON, as the model was shown it. The latest comes first. */
  results: { callId: string; shown: string }[];
  /** The passages that the answer cites. */
  citations: Citation[];
  /** All that people have told the model: the questions, instructions and terms. */
  told: string[];
  /** As 2026-03-01. */
  today: string;
}

/** A number that stands by itself, which most names in an answer don't have. */
const MAY_HAVE_FIGURES = /(?<![a-z\d])\d|[０-９]/;
/** How much of its line is read around a figure. */
const NEARBY_CHARS = 500;

/** A whole number alone in a table row's first cell, or before a colon. Ranks and list markers are blank by then. */
const LEADING_KEY = /^[-\s*]*(?:\|[\s*]*(?=\d+[\s*]*\|)|(?=\d+[\s*]*[:：][\s*]*$))(\d+)/;

function lineBefore(text: string, end: number): string {
  return (
    text
      .slice(Math.max(0, end - NEARBY_CHARS), end)
      .split('\n')
      .at(-1) ?? ''
  );
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    // An old result is cut off in the middle.
    return undefined;
  }
}

/** "Route 66" and "3M" are names if the data has them so. */
function withoutNames(prose: string, results: Evidence[]): string {
  const names = results
    .flatMap(({ labels }) => [...labels.keys()])
    .filter(
      (label) => /^\p{L}.*\d|^\d+(-?[a-z]$|-\p{L})/u.test(label) && takeDates(label).dates.length === 0,
    );
  const escaped = [...new Set(names)]
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  if (escaped.length === 0) return prose;
  return prose.replaceAll(
    new RegExp(`(?<![a-z\\d.])(?:${escaped.join('|')})(?![a-z\\d]|[.,]\\d)`, 'gi'),
    blank,
  );
}

function amountMatches(mention: AmountMention, sources: Evidence[]): Match[] {
  const errorAgainst = errorOf(mention);
  const matches: Match[] = [];
  for (const source of sources) {
    for (const known of source.amounts) {
      const error = errorAgainst(known);
      if (error !== undefined)
        matches.push({
          place: known.place,
          isCount: known.kind === 'count',
          isPeriod: YEAR.test(mention.text),
          error,
          source,
        });
    }
  }
  return matches;
}

/** Where a result has no dates, a date's numbers may stand in columns of their own, such as year and month. */
function dateMatches(mention: DateMention, sources: Evidence[]): Match[] {
  const numbers = (mention.text.match(/\d+/g) ?? []).map(Number);
  return sources.flatMap((source) => {
    const whole = source.dates.filter(({ parts }) => isSameDate(mention, parts));
    const inParts = source.dates.some(({ place }) => place.row !== undefined)
      ? []
      : numbers.map((number) => source.amounts.find(({ roughly }) => roughly === number));
    const found = whole.length > 0 ? whole : inParts.every(Boolean) ? inParts.slice(-1) : [];
    return found.flatMap((known) =>
      known ? [{ place: known.place, isPeriod: true, error: 0, source }] : [],
    );
  });
}

/** Finds each number and date in an answer, and what it rests on. No model is asked. */
export function traceFigures(answer: string, groundsOf: () => Grounds): Figure[] {
  if (!MAY_HAVE_FIGURES.test(answer)) return [];
  const grounds = groundsOf();
  const results = grounds.results.map(({ callId, shown }) => Evidence.ofResult(callId, parsed(shown)));
  const sources = [
    ...results,
    ...grounds.citations.map(({ n, content, page }) =>
      Evidence.ofText(`${content}\n${page ?? ''}`, { citation: n }),
    ),
    ...grounds.told.map((text) => Evidence.ofText(text, {})),
    new Evidence().addPeriods(grounds.today, {}),
  ];

  const prose = withoutNames(proseOf(answer), results);
  const { dates, rest } = takeDates(prose);
  return [...dates, ...findAmounts(rest)]
    .sort((a, b) => a.start - b.start)
    .map((mention) => {
      const { start } = mention;
      const end = start + mention.text.length;
      const before = lineBefore(answer, start);
      const [after = ''] = answer.slice(end, end + NEARBY_CHARS).split('\n');
      const matches = 'readings' in mention ? dateMatches(mention, sources) : amountMatches(mention, sources);
      const match = chooseMatch(matches, results, {
        before: before.toLowerCase(),
        after: after.toLowerCase(),
        key: LEADING_KEY.exec(lineBefore(prose, start))?.[1],
      });
      return { text: answer.slice(start, end), start, traced: match !== undefined, ...match?.place };
    });
}
