// What a result itself says about its statement's filters.
import { conjunctsOf, type Expression, type Query } from '../lineage/syntax.js';
import type { QueryOutcome } from '../sources/sql-source.js';
import { hasAggregate, soleSelect } from './join-keys.js';

/** Of no rows, each of these gives 0 or NULL. */
const BLANK_OF_NOTHING = new Set(['count', 'sum', 'avg', 'min', 'max']);

export function isBlank({ rows }: QueryOutcome): boolean {
  return rows.every((row) => row.every((cell) => Number(cell) === 0));
}

/** The constants that a row must have matched to give this result. Looking for them again could scan a table. */
export function valuesFoundBy(query: Query, outcome: QueryOutcome): Set<Expression> {
  const select = soleSelect(query);
  const [row] = outcome.rows;
  if (!select?.where || !row || isBlank(outcome)) return new Set();
  // ROLLUP and its kin give a row even of nothing.
  const hasPlainGroups =
    select.groupBy.length > 0 && select.groupBy.every((key) => key.kind !== 'call' || key.name !== 'other');
  const values = select.items.map(({ value }) => value);
  const hasMatched =
    hasPlainGroups ||
    !hasAggregate(values) ||
    (values.length === row.length &&
      values.some(
        (value, index) =>
          value.kind === 'call' && BLANK_OF_NOTHING.has(value.name) && Number(row[index]) !== 0,
      ));
  const tests = hasMatched ? conjunctsOf([select.where]) : [];
  return new Set(tests.flatMap(({ name, args }) => (/^(=|i?like)$/.test(name) ? args : [])));
}
