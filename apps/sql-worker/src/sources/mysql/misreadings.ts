import type { AnnotatedTable } from '@toolyard/sources';
import { refusal } from '../../sql-failure.js';
import { columnNames } from './column-names.js';
import { checkDateArithmetic } from './date-arithmetic.js';
import { checkDecimalCasts, checkEnumNumbers } from './number-readings.js';
import type { Token } from './tokens.js';

const STARTS_CLAUSE = /^(select|from|where|by|having|limit|separator|window)$/;
const ENDS_SORT_KEY = /^([,;)]|asc|desc|having|with|order|limit|union)$/;

/** Refuses what MySQL runs without even a warning, but not as its writer meant it. */
export function checkMisreadings(sql: string, tokens: Token[], reads: AnnotatedTable[]): void {
  checkDoubleQuotes(sql, tokens, reads);
  checkSortKeys(tokens);
  checkDateArithmetic(sql, tokens, reads);
  checkEnumNumbers(sql, tokens, reads);
  checkDecimalCasts(sql, tokens, reads);
}

/** `SUM("amount")` is 0, and `WHERE "status" = 'paid'` never true. */
function checkDoubleQuotes(sql: string, tokens: Token[], reads: AnnotatedTable[]): void {
  const names = columnNames(reads, () => true);
  for (const [at, { kind, text, start }] of tokens.entries()) {
    const isAlias = tokens[at - 1]?.code === 'as';
    if (kind === 'string' && sql[start] === '"' && !isAlias && names.has(text.toLowerCase()))
      throw refusal(
        `In MySQL "${text}" is text. Write \`${text}\` for the column, or '${text}' for the text.`,
      );
    if (isAlias) names.add(text.toLowerCase());
  }
}

/** An alias may be given as `AS 'total'`, but `ORDER BY 'total'` sorts by a constant. */
function checkSortKeys(tokens: Token[]): void {
  const clauses = [''];
  for (const [at, { kind, code, text }] of tokens.entries()) {
    if (code === '(') clauses.push('');
    if (code === ')') clauses.pop();
    if (STARTS_CLAUSE.test(code)) clauses.splice(-1, 1, code);
    const isWholeKey =
      /^(by|,)$/.test(tokens[at - 1]?.code ?? '') && ENDS_SORT_KEY.test(tokens[at + 1]?.code ?? ';');
    if (kind === 'string' && clauses.at(-1) === 'by' && isWholeKey)
      throw refusal(
        `'${text}' is text, which neither sorts nor groups rows. Write \`${text}\` for a column or alias.`,
      );
  }
}
