type Result = readonly (readonly unknown[])[];
type Column = unknown[];

/** Two columns, written so that values which count as equal are the same text. */
interface Pair {
  index: number;
  expected: string[];
  actual: string[];
}

/** Exact values arrive as text. A code such as `007` is no number. */
const NUMERAL = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/;
const FEWEST_PLACES = 2;
/** Past this, two ways of working out the same quotient differ. */
const MOST_PLACES = 6;

const ORDER_WORDS =
  /\b(ordered|order(ing)? (by|of|the|them|it)|(in|\w+ing|\w+ical) order(?! to)|sort(ed)?|arranged?|ascending|descending|(highest|lowest|largest|smallest|most|least) to (highest|lowest|largest|smallest|most|least))\b|排序|排列|升序|降序|从[高低大小多少]到[高低大小多少]/i;

export function asksForOrder(question: string): boolean {
  return ORDER_WORDS.test(question);
}

/**
 * Whether `actual` holds the rows of `expected`, each as often. Its columns may be in any order, with others among
 * them, and its fractions may be rounded to two places or more.
 */
export function sameResult(expected: Result, actual: Result, { ordered = false } = {}): boolean {
  if (expected.length !== actual.length) return false;
  const offered = columnsOf(actual);
  const wanted = columnsOf(expected);
  // Rows that tie may come in any order, so where the result shows what it is sorted by, that alone must agree.
  const sortKeys = wanted.filter(isSorted);
  const fixed = ordered ? (sortKeys.length > 0 ? sortKeys : wanted) : [];
  const choices = wanted.map((column) =>
    offered
      .map((other, index) => pair(column, other, index))
      .filter((each) => (fixed.includes(column) ? sameList : sameBag)(each.expected, each.actual)),
  );
  return canMatch(choices, []);
}

/** Picks a different column for each list of choices, such that the rows agree as well as the columns. */
function canMatch([choices, ...rest]: Pair[][], picked: Pair[]): boolean {
  if (!choices) return true;
  const free = choices.filter(({ index }) => !picked.some((each) => each.index === index));
  // Equal columns would each lead to the same dead end.
  const distinct = new Map(free.map((choice) => [JSON.stringify(choice.actual), choice]));
  return [...distinct.values()].some((choice) => {
    const pairs = [...picked, choice];
    return sameBag(rowsOf(pairs, 'expected'), rowsOf(pairs, 'actual')) && canMatch(rest, pairs);
  });
}

function columnsOf(rows: Result): Column[] {
  return (rows[0] ?? []).map((_, index) => rows.map((row) => row[index]));
}

function rowsOf(pairs: Pair[], side: 'expected' | 'actual'): string[] {
  return (pairs[0]?.[side] ?? []).map((_, row) => pairs.map((each) => each[side][row]).join('\0'));
}

function sameList(left: string[], right: string[]): boolean {
  return left.every((value, index) => value === right[index]);
}

function sameBag(left: string[], right: string[]): boolean {
  return sameList(left.toSorted(), right.toSorted());
}

function numeral(value: unknown): `${number}` | undefined {
  const text = typeof value === 'number' ? String(value) : value;
  return typeof text === 'string' && NUMERAL.test(text) ? (text as `${number}`) : undefined;
}

function placesOf(column: Column): number {
  return column.reduce<number>((most, value) => {
    const fraction = /\.(\d*[1-9])/.exec(numeral(value) ?? '')?.[1] ?? '';
    return Math.max(most, fraction.length);
  }, 0);
}

function pair(expected: Column, actual: Column, index: number): Pair {
  const shown = Math.min(placesOf(expected), placesOf(actual));
  // Whole numbers in place of fractions are what integer division gives, so they don't count as rounded.
  const places = shown === 0 ? MOST_PLACES : Math.min(Math.max(shown, FEWEST_PLACES), MOST_PLACES);
  const format = new Intl.NumberFormat('en', { maximumFractionDigits: places, signDisplay: 'negative' });
  const write = (value: unknown): string => {
    const number = numeral(value);
    return number === undefined ? JSON.stringify(value ?? null) : format.format(number);
  };
  return { index, expected: expected.map(write), actual: actual.map(write) };
}

function isSorted(column: Column): boolean {
  const values = column.filter((value) => value !== null);
  const steps = new Set(values.slice(1).map((value, index) => compare(values[index], value)));
  return steps.has(1) !== steps.has(-1);
}

function compare(left: unknown, right: unknown): number {
  const isNumeric = numeral(left) !== undefined && numeral(right) !== undefined;
  return Math.sign(
    isNumeric ? Number(left) - Number(right) : String(left).localeCompare(String(right), 'en'),
  );
}
