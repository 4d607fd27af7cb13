import { citedNumbers } from '../citations.js';
import type { Evidence, Place } from './evidence.js';
import { CLAUSE_END, COUNTING, HEDGES } from './wording.js';

export interface Match {
  place: Place;
  /** Relative, from rounding. */
  error: number;
  source: Evidence;
  /** It is the number of a result's rows. */
  isCount?: boolean;
  /** It is a date or a year. */
  isPeriod?: boolean;
}

/** A figure's line on either side of it, in lower case. */
export interface Surroundings {
  before: string;
  after: string;
  /** The number with which the line starts, as an id does in `| 17 | 4 |` or `17: 4`. */
  key?: string | undefined;
}

/** With one of these between them, a name and a figure may have nothing to do with each other. */
const APART = /[\d;!?；，、。！？]|[,.]\s|\b(than|against|versus|vs|from|while|but)\b|[比于到从]/;
const SENTENCE_END = /(?<=[.。](?!\d) ?[^[【 ])/;

const isInWord = (one = '', other = ''): boolean => /^[a-z\d]{2}$/.test(one + other);

/** How far each row's name stands from the figure, where the line names it, and the rows that the figure is said of. */
function rowsNamed(
  { labels, keys }: Evidence,
  { before, after, key = '' }: Surroundings,
): { distances: Map<number, number>; owners: Set<number> } {
  const cells = /^\s*\|/.test(before)
    ? (before + after).split('|').map((cell) => cell.replaceAll(/[*`\\]/g, '').trim())
    : undefined;
  const distances = new Map<number, number>();
  const claims = new Map<number, number>();
  for (const [label, rows] of labels) {
    const [left, right] = [before.lastIndexOf(label), after.indexOf(label)];
    const gaps = [
      left >= 0 &&
        !isInWord(before[left - 1], label[0]) &&
        !isInWord(label.at(-1), before[left + label.length]) &&
        before.slice(left + label.length),
      right >= 0 &&
        !isInWord(after[right - 1], label[0]) &&
        !isInWord(label.at(-1), after[right + label.length]) &&
        after.slice(0, right),
    ].filter((gap) => gap !== false);
    if (gaps.length === 0) continue;
    const isOwner = cells ? cells.includes(label) : label.length > 1 && gaps.some((gap) => !APART.test(gap));
    for (const row of rows) {
      distances.set(row, Math.min(distances.get(row) ?? Infinity, ...gaps.map((gap) => gap.length)));
      if (isOwner) claims.set(row, (claims.get(row) ?? 0) + 1);
    }
  }
  if (claims.size === 0) for (const row of keys.get(key) ?? []) claims.set(row, 1);
  // "North in 2024" means the rows that have both.
  const most = Math.max(...claims.values());
  return { distances, owners: new Set([...claims.keys()].filter((row) => claims.get(row) === most)) };
}

/** As in "Miami: 1". A 1 in the question is no ground for that. */
function isValueOfRow(results: Evidence[], line: Surroundings): boolean {
  const isBound =
    COUNTING.test(line.before) || Object.values(HEDGES).some(({ before }) => before.test(line.before));
  return (
    !isBound &&
    CLAUSE_END.test(line.after) &&
    results.some((result) => rowsNamed(result, line).owners.size > 0)
  );
}

/**
 * The place that a figure most likely comes from. Where its clause or its table row names rows of a result, no
 * other row counts: that would be a right number in the wrong place.
 */
export function chooseMatch(matches: Match[], results: Evidence[], line: Surroundings): Match | undefined {
  const named = new Map(
    [...new Set(matches.map(({ source }) => source))].map((source) => [source, rowsNamed(source, line)]),
  );
  const cited = citedNumbers(line.after.split(SENTENCE_END)[0] ?? '');
  const ranked = matches.flatMap((match) => {
    const { call_id, row, citation } = match.place;
    if (!call_id && !citation && !match.isPeriod && isValueOfRow(results, line)) return [];
    const { distances, owners } = named.get(match.source) ?? {};
    const isCounting = COUNTING.test(line.before) || (!owners?.size && /^[\s*]*\p{L}/u.test(line.after));
    const fits = match.isCount ? isCounting : row === undefined || !owners?.size || owners.has(row);
    const distance = row === undefined ? undefined : (distances?.get(row) ?? Number.MAX_SAFE_INTEGER);
    return fits
      ? [{ match, distance: citation && cited.includes(citation) ? -1 : (distance ?? Infinity) }]
      : [];
  });
  return ranked.sort((a, b) => a.distance - b.distance || a.match.error - b.match.error)[0]?.match;
}
