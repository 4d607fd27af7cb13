import type { Digits } from '@toolyard/tables';
import type { Node } from 'libpg-query';
import { bind } from '../lineage/bind.js';
import { readPostgres } from '../lineage/read-postgres.js';
import { type Call, type Expression, perField } from '../lineage/syntax.js';

/** Functions whose result has no last digit, so that PostgreSQL chooses where to stop. */
const ROUNDING_FUNCTIONS = new Set(
  `avg stddev stddev_pop stddev_samp variance var_pop var_samp
   sqrt exp ln log log10 pow power`.split(/\s+/),
);
const ROUNDING_OPERATORS = new Set(['/', '^']);
/** Dividing by one, as to turn cents into euros or 元 into 万元, only moves the point. */
const POWER_OF_TEN = /^10*(\.0*)?$/;
/** These say where a quotient ends, so every digit up to there was asked for. */
const TO_PLACES = new Set(['round', 'trunc']);
const ARITHMETIC_OPERATORS = new Set(['+', '-', '*', '%']);

/** Undefined for a short constant or a count, which reads the same under either rule. */
type Origin = Digits | undefined;

/** One column of a SELECT, or with the name `*` any number of columns whose names the statement doesn't show. */
export interface Output {
  name: string | undefined;
  origin: Origin;
}

const STORED: Output[] = [{ name: '*', origin: 'exact' }];

/**
 * Follows each column of a SELECT back through its subqueries, to tell quotients from stored and summed decimals.
 * Their text can't tell: 33.3333333333333333 may be either.
 */
export function traceOutputs(statement: Node): Output[] {
  if (!('SelectStmt' in statement)) return STORED;
  try {
    const fields = bind(readPostgres(statement.SelectStmt));
    return fields.map((field) => ({ name: field.name, origin: originOfField(field) }));
  } catch (error) {
    // A long chain of operators makes a tree deeper than the call stack. Keeping every digit is never wrong.
    if (error instanceof RangeError) return STORED;
    throw error;
  }
}

/** How to read each column of a result. A column that comes straight from a table has that table's OID. */
export function digitsOf(outputs: Output[], fields: { name: string; tableID: number }[]): Digits[] {
  const first = outputs.findIndex(isStar);
  const trailing = outputs.length - 1 - outputs.findLastIndex(isStar);
  return fields.map(({ name, tableID }, index) => {
    if (tableID !== 0) return 'exact';
    const fromEnd = fields.length - index;
    if (first === -1 || index < first) return outputs[index]?.origin ?? 'exact';
    if (fromEnd <= trailing) return outputs.at(-fromEnd)?.origin ?? 'exact';
    const between = outputs.slice(first, outputs.length - trailing);
    const named = between.filter((output) => output.name === name);
    const candidates = named.length > 0 ? named : between.filter(isStar);
    return merge(candidates.map(({ origin }) => origin)) ?? 'exact';
  });
}

function isStar({ name }: Output): boolean {
  return name === '*';
}

function merge(origins: Origin[]): Origin {
  return origins.reduce((all, next) => (all && next && all !== next ? 'mixed' : (all ?? next)), undefined);
}

const originOfField = perField(({ values }): Origin =>
  values.length > 0 ? merge(values.map(originOf)) : 'exact',
);

/** Arithmetic on a quotient gives a quotient. Anything else, such as CASE or an array, passes its parts on. */
function originOf(expression: Expression): Origin {
  if (expression.kind === 'constant') return /[\d.]{16}/.test(expression.value) ? 'exact' : undefined;
  if (expression.kind === 'subquery') return merge(expression.fields.map(originOfField));
  if (expression.kind === 'column')
    return merge(expression.targets.map(({ field }) => originOfField(field))) ?? 'exact';

  const { name, args } = expression;
  const [dividend, divisor] = args;
  if (ROUNDING_FUNCTIONS.has(name)) return 'rounded';
  if (hasChosenPlaces(expression)) return 'exact';
  if (name === '/' && dividend && isPowerOfTen(divisor)) return originOf(dividend);
  if (ROUNDING_OPERATORS.has(name)) return 'rounded';
  const origins = args.map(originOf);
  return ARITHMETIC_OPERATORS.has(name) && origins.includes('rounded') ? 'rounded' : merge(origins);
}

function hasChosenPlaces({ name, type, hasTypeModifiers = false }: Call): boolean {
  return TO_PLACES.has(name) || (type === 'numeric' && hasTypeModifiers);
}

function isPowerOfTen(expression: Expression | undefined): boolean {
  return expression?.kind === 'constant' && POWER_OF_TEN.test(expression.value);
}
