import { MONTHS } from './wording.js';

const DATE = /^((?:19|20)\d\d)-(0[1-9]|1[0-2])(?!\d)/;
const QUARTER = /^(?:((?:19|20)\d\d)[- ]?)?q([1-4])$/;
const QUARTER_COLUMN = /quarter|qtr|季度/i;
const MONTH_COLUMN = /^(\w+_)?month$|^月份?$/i;

function monthNames(month: number): string[] {
  const name = MONTHS[month - 1]?.toLowerCase();
  return name ? [name, name.slice(0, 3), `${month}月`] : [];
}

function quarterNames(quarter: number): string[] {
  const chinese = '一二三四'[quarter - 1];
  return chinese ? [`q${quarter}`, `${chinese}季度`, `${quarter}季度`] : [];
}

/** What an answer may call the period in a cell, in lower case: 2024-03 is "March", "3月" and part of "2024". */
export function periodNames(cell: string, column: string): string[] {
  const [, year, month] = DATE.exec(cell) ?? [];
  if (year) {
    const quarter = Math.ceil(Number(month) / 3);
    return [cell, year, ...(QUARTER_COLUMN.test(column) ? quarterNames(quarter) : monthNames(Number(month)))];
  }
  const [, itsYear, quarter] = QUARTER.exec(cell) ?? [];
  if (quarter) return [...(itsYear ? [itsYear] : []), ...quarterNames(Number(quarter))];
  if (/^(19|20)\d\d$/.test(cell)) return [cell];
  if (QUARTER_COLUMN.test(column)) return quarterNames(Number(cell));
  return MONTH_COLUMN.test(column) ? monthNames(Number(cell)) : [];
}
