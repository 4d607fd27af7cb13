import type { AnnotatedTable } from '@toolyard/sources';
import { columnNames } from './column-names.js';
import { refusalAt, type Token } from './tokens.js';

const COMPARES = /^([=<>!(]|not|in|between)$/;
const NUMBER_TYPE = /^(signed|unsigned|decimal|double|float)$/;
const FRACTIONAL_TYPE = /^(decimal|float|double)/;

/** As a number, an ENUM is its label's place. In ENUM('0', '1'), `= 1` finds the rows with '0'. */
export function checkEnumNumbers(sql: string, tokens: Token[], reads: AnnotatedTable[]): void {
  const names = columnNames(
    reads,
    ({ labels }) => labels?.some((label, at) => label !== String(at + 1)) ?? false,
  );
  const codeAt = (at: number): string => tokens[at]?.code ?? '';
  for (const [at, token] of tokens.entries()) {
    // From here on, the name may mean what the statement has given it to.
    if (codeAt(at - 1) === 'as') names.delete(token.text.toLowerCase());
    if (!isOneOf(token, names) || codeAt(at + 1) === '(') continue;
    let operand = at + 1;
    while (COMPARES.test(codeAt(operand))) operand++;
    const first = codeAt(at - 1) === '.' ? at - 2 : at;
    const caller = codeAt(first - 1) === '(' ? codeAt(first - 2) : '';
    const isNumber =
      (operand > at + 1 && /^(\d|true$|false$)/.test(codeAt(operand))) ||
      (/^(sum|avg)$/.test(caller) && codeAt(at + 1) === ')') ||
      (caller === 'cast' && NUMBER_TYPE.test(codeAt(at + 2)));
    if (isNumber)
      throw refusalAt(
        sql,
        token.start,
        `${token.text} is an ENUM, which as a number is its label's place in the list. Compare it with a label in quotes, or calculate with CONCAT(${token.text})`,
      );
  }
}

/** A DECIMAL without places has none, where PostgreSQL's keeps them all. */
export function checkDecimalCasts(sql: string, tokens: Token[], reads: AnnotatedTable[]): void {
  const fractions = columnNames(reads, ({ type }) => FRACTIONAL_TYPE.test(type));
  const texts = columnNames(reads, ({ family }) => family === 'text');
  const opened: number[] = [];
  for (const [at, { code, start }] of tokens.entries()) {
    if (code === '(') opened.push(at);
    if (code !== ')') continue;
    const open = opened.pop() ?? 0;
    if (tokens[open - 1]?.code !== 'cast' || !/^(decimal|dec)$/.test(tokens[at - 1]?.code ?? '')) continue;
    const operand = valueTokens(tokens.slice(open + 1, at - 2));
    const mayHaveFraction =
      operand[0]?.code !== 'count' &&
      operand.some(
        (token) => /^(\/|avg)$/.test(token.code) || isOneOf(token, fractions) || isOneOf(token, texts),
      );
    if (mayHaveFraction)
      throw refusalAt(
        sql,
        start,
        'In MySQL a cast to DECIMAL rounds to a whole number. Give its places, as in DECIMAL(30, 6)',
      );
  }
}

/** Without the tests of a CASE. */
function valueTokens(tokens: Token[]): Token[] {
  let isTest = false;
  return tokens.filter(({ code }) => {
    if (code === 'when' || code === 'then') isTest = code === 'when';
    return !isTest;
  });
}

function isOneOf({ kind, text }: Token, names: Set<string>): boolean {
  return (kind === 'word' || kind === 'name') && names.has(text.toLowerCase());
}
