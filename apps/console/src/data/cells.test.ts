import { expect, it } from 'vitest';
import { decimalAligner, groupDigits, sortRows, toCsv } from './cells.js';

const column = (...values: unknown[]) => values.map((value) => [value]);

it('sorts numbers by value, also those sent as text, with empty cells last', () => {
  const rows = column(10, null, '9007199254740993', -2.5, 9, '9007199254740992');
  const ascending = [-2.5, 9, 10, '9007199254740992', '9007199254740993'];
  expect(sortRows(rows, { column: 0, direction: 'ascending' }).flat()).toEqual([...ascending, null]);
  expect(sortRows(rows, { column: 0, direction: 'descending' }).flat()).toEqual([
    ...ascending.toReversed(),
    null,
  ]);
});

it('sorts decimals by their last digit, where a double sees no difference', () => {
  const ascending = [
    '-99999999999999.99',
    -99999999999999.98,
    0.1,
    '0.10000000000000000009',
    '0.1000000000000000001',
    '1e+20',
  ];
  const rows = column(...ascending.toReversed());
  expect(sortRows(rows, { column: 0, direction: 'ascending' }).flat()).toEqual(ascending);
});

it('saves a decimal with the digits that were stored', () => {
  const stored = ['0.00000012', '-0.0000001', '99999999999999.99'];
  const csv = toCsv({ columns: ['n'], rows: column(1.2e-7, -1e-7, stored[2]) });
  expect(csv.split('\r\n').slice(1, -1)).toEqual(stored);
});

it('pads decimals without changing a digit', () => {
  const rows = column(449, 219.5, '90071992547409.93', null, 1e21);
  expect(rows.flat().map(decimalAligner(rows, 0))).toEqual([
    '449.00',
    '219.50',
    '90071992547409.93',
    null,
    1e21,
  ]);
});

it('writes CSV that a spreadsheet reads as text, numbers apart', () => {
  const rows = column('@SUM(A1)', '-2+3', -2, 'say "hi"', '甲\n乙', 'a\t=1+1', null);
  expect(toCsv({ columns: ['=x'], rows }).split('\r\n')).toEqual([
    "\uFEFF'=x",
    "'@SUM(A1)",
    "'-2+3",
    '-2',
    '"say ""hi"""',
    '"甲\n乙"',
    '"a\t=1+1"',
    '',
    '',
  ]);
});

it('groups the digits of a large figure, and leaves years, codes and fractions alone', () => {
  const values = [-1234567.123456, 12345, 2025, 0.123456, '100234', null];
  expect(values.map(groupDigits)).toEqual([
    '-1,234,567.123456',
    '12,345',
    '2025',
    '0.123456',
    '100234',
    null,
  ]);
});
