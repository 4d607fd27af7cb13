import { describe, expect, it } from 'vitest';
import { asksForOrder, sameResult } from './same-result.js';

/** `a 1, b 2` is two rows of two columns. */
const rows = (text: string) =>
  text.split(', ').map((row) => row.split(' ').map((cell) => (cell === '-' ? null : cell)));

describe('sameResult', () => {
  it.each([
    ['rows in another order', 'a 1, b 2', 'b 2, a 1'],
    ['columns in another order, among others', 'a 1, b 2', '1 x a, 2 y b'],
    ['two columns that hold the same values in other rows', '1 2, 2 3, 3 1', '2 1, 3 2, 1 3'],
    ['a fraction rounded to two places', '3.333333333, 2.675', '3.33, 2.68'],
    ['other trailing zeros', '5, 0.5', '5.00, 0.50'],
    ['nulls', 'a -', '- a'],
  ])('accepts %s', (_, expected, actual) => {
    expect(sameResult(rows(expected), rows(actual))).toBe(true);
  });

  it.each([
    ['a missing column', 'a 1', 'a'],
    ['one column for two', '5 5', '5'],
    ['another row', 'a', 'a, b'],
    ['other repeats', 'a, a, b', 'a, b, b'],
    ['values in the wrong rows', 'a 1, b 2', 'a 2, b 1'],
    ['integer division', '0.004', '0'],
    ['a fraction rounded to one place', '3.333', '3.3'],
    ['large numbers that differ in the last digit', '9007199254740993', '9007199254740992'],
    ['a code and a number', '007', '7'],
    ['two tiny values', '1e-7', '0.0000003'],
    ['null and zero', '-', '0'],
  ])('refuses %s', (_, expected, actual) => {
    expect(sameResult(rows(expected), rows(actual))).toBe(false);
  });

  it('reads a number and its text alike, and two empty results', () => {
    expect(sameResult([[1.5, 1e21]], [['1.50', '1000000000000000000000']])).toBe(true);
    expect(sameResult([], [])).toBe(true);
  });

  it('keeps to an order that was asked for, except among ties', () => {
    const inOrder = (expected: string, actual: string) =>
      sameResult(rows(expected), rows(actual), { ordered: true });
    expect(inOrder('b 9, c 5, a 5', 'b 9, a 5, c 5')).toBe(true);
    expect(inOrder('b 9, c 5, a 5', 'a 5, c 5, b 9')).toBe(false);
    expect(inOrder('b, c, a', 'b, a, c')).toBe(false);
  });
});

it.each([
  ['List them in descending order', true],
  ['Totals by region, ordered by name', true],
  ['各地区销售额，从高到低', true],
  ['Regions by total, largest first', true],
  ['Rank the regions', true],
  ['各地区销售额排名', true],
  ['How many orders are there by region?', false],
  ['What is the largest order?', false],
])('asksForOrder(%s) is %s', (question, expected) => {
  expect(asksForOrder(question)).toBe(expected);
});
