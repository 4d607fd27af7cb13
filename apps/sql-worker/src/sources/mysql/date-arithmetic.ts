import type { AnnotatedTable } from '@toolyard/sources';
import { columnNames } from './column-names.js';
import { refusalAt, type Token } from './tokens.js';

const TEMPORAL_TYPE = /^(date|time)/;
const CLOCK = /^(current_(date|time|timestamp)|localtime(stamp)?|utc_(date|time|timestamp))$/;
const GIVES_DATE =
  /^(now|sysdate|curdate|curtime|date|time|timestamp|date_add|date_sub|adddate|subdate|last_day|makedate|str_to_date|from_unixtime|convert_tz|timediff)$/;
const GIVES_FIRST_ARGUMENT = /^(min|max|coalesce|ifnull|greatest|least)$/;
const UNIT = /^(\w+_)?(microsecond|second|minute|hour|day|week|month|quarter|year)$/;

const WHY = 'MySQL would calculate with the digits of this date or time, as the number 20250131';
const ADVICE = 'Use DATEDIFF(a, b), TIMESTAMPDIFF(unit, b, a), a - INTERVAL 7 DAY or TIME_TO_SEC(a)';

/** In MySQL the first of February minus the last of January is 70. */
export function checkDateArithmetic(sql: string, tokens: Token[], reads: AnnotatedTable[]): void {
  const names = columnNames(reads, ({ type }) => TEMPORAL_TYPE.test(type));
  // A subquery's aliases are used before they are given, so a first pass learns them.
  dateEnds(tokens, names);
  const dates = dateEnds(tokens, names);
  const starts = new Map([...dates].map(([end, start]) => [start, end]));
  const codeAt = (at: number): string => tokens[at]?.code ?? '';
  const firstInterval = tokens.findIndex(({ code }) => code === 'interval');
  for (const [at, { code, start }] of tokens.entries()) {
    const end = starts.get(at + 2);
    const addsUp =
      /^(sum|avg)$/.test(code) && codeAt(at + 1) === '(' && end !== undefined && codeAt(end + 1) === ')';
    const hasInterval =
      codeAt(at + 1) === 'interval' ||
      (firstInterval >= 0 && firstInterval < at && UNIT.test(codeAt(at - 1)));
    // Adding 0 is the usual way to ask for the digits.
    const calculates =
      /^[-+]$/.test(code) &&
      (dates.has(at - 1) || starts.has(at + 1)) &&
      !hasInterval &&
      codeAt(at + 1) !== '0';
    if (addsUp || calculates) throw refusalAt(sql, start, `${WHY}. ${ADVICE}`);
  }
}

/**
 * The operands that are surely dates or times, as the place of each one's last token with that of its first.
 * Each alias is added to `names`, or taken from them.
 */
function dateEnds(tokens: Token[], names: Set<string>): Map<number, number> {
  const dates = new Map<number, number>();
  const opened: number[] = [];
  const codeAt = (at: number): string => tokens[at]?.code ?? '';
  for (const [at, { kind, code, text }] of tokens.entries()) {
    if (code === '(') opened.push(at);
    if (code === ')') {
      const open = opened.pop() ?? 0;
      const called = codeAt(open - 1);
      const firstIsDate = (): boolean =>
        [...dates].some(([end, start]) => start === open + 1 && /^[,)]$/.test(codeAt(end + 1)));
      const castsToDate = called === 'cast' && TEMPORAL_TYPE.test(codeAt(at - 1));
      if (
        GIVES_DATE.test(called) ||
        CLOCK.test(called) ||
        castsToDate ||
        (GIVES_FIRST_ARGUMENT.test(called) && firstIsDate())
      )
        dates.set(at, open - 1);
    }
    if ((kind !== 'word' && kind !== 'name') || /^[(.]$/.test(codeAt(at + 1))) continue;
    const name = text.toLowerCase();
    if (codeAt(at - 1) === 'as') {
      if (/^(cast|convert)$/.test(codeAt((opened.at(-1) ?? 0) - 1))) continue;
      const aliased = dates.get(at - 2);
      if (aliased !== undefined && /^(select|distinct|,)$/.test(codeAt(aliased - 1))) names.add(name);
      else names.delete(name);
    } else if (names.has(name) || CLOCK.test(code)) {
      dates.set(at, codeAt(at - 1) === '.' ? at - 2 : at);
    }
  }
  return dates;
}
