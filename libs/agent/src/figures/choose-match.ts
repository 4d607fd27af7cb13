import { citedNumbers } from '../citations.js';
import type { Evidence, Place } from './evidence.js';
import type { NamedRows } from './row-names.js';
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
  /** Of its column, in a table. */
  heading: string;
  rowsNamed: (source: Evidence) => NamedRows;
}

const SENTENCE_END = /(?<=[.。](?!\d) ?[^[【 ])/;

/** As in "Miami: 1". A 1 in the question is no ground for that. */
function isValueOfRow(results: Evidence[], line: Surroundings): boolean {
  const isBound =
    COUNTING.test(line.before) || Object.values(HEDGES).some(({ before }) => before.test(line.before));
  return (
    !isBound &&
    CLAUSE_END.test(line.after) &&
    results.some((result) => line.rowsNamed(result).owners.size > 0)
  );
}

/**
 * The place that a figure most likely comes from. Where its clause or its table row names rows of a result, no
 * other row counts, and likewise for the column that its heading names: that would be a right number in the wrong place.
 */
export function chooseMatch(matches: Match[], results: Evidence[], line: Surroundings): Match | undefined {
  const cited = citedNumbers(line.after.split(SENTENCE_END)[0] ?? '');
  const followsCountingWord = COUNTING.test(line.before);
  const precedesWord = /^[\s*]*\p{L}/u.test(line.after);
  const ranked = [...new Set(matches.map(({ source }) => source))].flatMap((source) => {
    const own = matches.filter((match) => match.source === source);
    const { distances, owners } = line.rowsNamed(source);
    const headed = source.columnCalled(line.heading);
    const isCounting = followsCountingWord || (owners.size === 0 && precedesWord);
    return own.flatMap((match) => {
      const { call_id, row, column, citation } = match.place;
      if (!call_id && !citation && !match.isPeriod && isValueOfRow(results, line)) return [];
      if (row === undefined) {
        const distance = citation && cited.includes(citation) ? -1 : Infinity;
        return match.isCount && !isCounting ? [] : { match, distance };
      }
      const fits = match.isCount ? isCounting : owners.size === 0 || owners.has(row);
      const distance = distances.get(row) ?? Number.MAX_SAFE_INTEGER;
      return fits && (headed ?? column) === column ? { match, distance } : [];
    });
  });
  return ranked.sort((a, b) => a.distance - b.distance || a.match.error - b.match.error)[0]?.match;
}
