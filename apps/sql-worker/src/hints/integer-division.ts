import type { Caps } from '../connections/capped-query.js';
import {
  type Call,
  callsIn,
  type Expression,
  expressionsOf,
  partsOf,
  perField,
  type Select,
} from '../lineage/syntax.js';
import type { QueryOutcome } from '../sources/sql-source.js';
import { groupKeys, hasAggregate } from './join-keys.js';
import { kindOf, type Statement } from './statement.js';

/** The types that lead to an integer division. A `bigint` is apart because its sum is a decimal. */
type Type = 'integer' | 'bigint' | 'date' | undefined;

const COUNTS = new Set(
  'count row_number rank dense_rank ntile length char_length cardinality array_length strpos'.split(' '),
);
const TYPE_OF_FIRST = new Set('min max abs nullif lag lead first_value last_value any_value'.split(' '));
const TYPE_OF_ALL = new Set('+ - * / % mod case coalesce greatest'.split(' '));
const CUTS_ON_PURPOSE = new Set(['floor', 'trunc']);
const MAX_QUOTED = 3;
const QUOTED_CHARS = 120;

/** PostgreSQL drops the remainder when it divides two integers. MySQL keeps it. */
export async function integerDivision(
  { text, selects, probe }: Statement,
  outcome: QueryOutcome,
  caps: Caps | undefined,
): Promise<string[]> {
  const places = text.isPostgres ? selects.flatMap(truncatingIn).map(({ at = 0 }) => at) : [];
  if (places.length === 0) return [];
  const edits = places.map((at) => ({ start: at, end: at, text: ' * 1.0 ' }));
  const exact = await probe(text.slice({ start: 0, end: text.sql.length }, edits), caps);
  // It fails where only an integer will do, as in a LIMIT or a substring.
  if (exact === 'failed' || (exact !== 'late' && fingerprint(exact) === fingerprint(outcome))) return [];

  const quoted = places.slice(0, MAX_QUOTED).map((at) => text.slice(text.around(at)).slice(0, QUOTED_CHARS));
  return [
    `${[...new Set(quoted)].join(', and also ')} divides one integer by another, which drops the fraction: 7 / 2 gives 3. ` +
      'Unless that is meant, multiply by 1.0 before dividing, and run the query again.',
  ];
}

function truncatingIn(select: Select): Call[] {
  const calls = callsIn(expressionsOf(select));
  const divisions = calls.filter((call) => call.name === '/' && typeOf(call) !== undefined);
  if (divisions.length === 0) return [];
  const meant = new Set([
    ...partsOf(groupKeys(select)),
    ...calls.flatMap((call) => (cutsOnPurpose(call) ? call.args : [])),
  ]);
  const buckets = [...meant].flatMap(
    (part) => (part.kind === 'call' && part.name === '/' && divisorOf(part)) || [],
  );
  const remainders = calls.filter(({ name }) => name === '%' || name === 'mod').map(divisorOf);

  return divisions.filter((division) => {
    const divisor = divisorOf(division);
    if (meant.has(division)) return false;
    if (divisor === undefined) return true;
    // Hours and minutes; the bucket that the rows are grouped by; and (n + 1) / 2, or a decade as year / 10 * 10.
    if (remainders.includes(divisor) || (buckets.includes(divisor) && !hasAggregate([division])))
      return false;
    return !isShifted(division.args[0]) && !calls.some((call) => scalesBack(call, division, divisor));
  });
}

function cutsOnPurpose({ name, args, type = '' }: Call): boolean {
  return (CUTS_ON_PURPOSE.has(name) && args.length === 1) || kindOf(type) === 'integer';
}

function divisorOf({ args: [, divisor] }: Call): string | undefined {
  return divisor?.kind === 'constant' ? divisor.value : undefined;
}

function isShifted(dividend: Expression | undefined): boolean {
  return dividend?.kind === 'call' && /^[+-]$/.test(dividend.name) && divisorOf(dividend) !== undefined;
}

function scalesBack({ name, args }: Call, division: Call, divisor: string): boolean {
  const hasFactor = name === '*' && args.some((arg) => arg.kind === 'constant' && arg.value === divisor);
  return hasFactor && partsOf(args).includes(division);
}

function typeNamed(type: string): Type {
  if (kindOf(type) === 'integer') return /^(bigint|int8)/.test(type) ? 'bigint' : 'integer';
  return type === 'date' ? 'date' : undefined;
}

const typeOfField = perField(({ stored, values }): Type =>
  stored ? typeNamed(stored.type) : commonType(values),
);

function typeOf(expression: Expression | undefined): Type {
  if (expression?.kind === 'constant') return expression.type === 'integer' ? 'integer' : undefined;
  if (expression?.kind === 'subquery') return widest(expression.fields.map(typeOfField));
  if (expression?.kind === 'column') return widest(expression.targets.map(({ field }) => typeOfField(field)));
  if (!expression) return undefined;
  const { name, args, type = '' } = expression;
  if (name === 'cast') return typeNamed(type);
  if (COUNTS.has(name)) return name === 'count' ? 'bigint' : 'integer';
  if (name === 'sum') return typeOf(args[0]) === 'integer' ? 'bigint' : undefined;
  if (TYPE_OF_FIRST.has(name)) return typeOf(args[0]);
  const common = TYPE_OF_ALL.has(name) ? commonType(args) : undefined;
  // The days between two dates.
  return common === 'date' && name === '-' ? 'integer' : common;
}

/** A NULL takes the type of the others. */
function commonType(expressions: Expression[]): Type {
  return widest(expressions.filter((each) => each.kind !== 'constant' || each.type !== 'other').map(typeOf));
}

function widest(types: Type[]): Type {
  if (types.includes(undefined) || (types.includes('date') && new Set(types).size > 1)) return undefined;
  return types.includes('bigint') ? 'bigint' : types[0];
}

/** The same for the same rows in any order, whatever the trailing zeros of their numbers. */
function fingerprint({ rows }: QueryOutcome): string {
  const plain = (cell: unknown): unknown =>
    typeof cell === 'string' ? cell.replaceAll(/(?<=\d)\.0+(?!\d)/g, '') : cell;
  return JSON.stringify(rows.map((row) => JSON.stringify(row.map(plain))).toSorted());
}
