import { expect, it } from 'vitest';
import { recommendChart } from './sql.tool.js';

it("a chart's columns need rows, unless they are those of its sql", () => {
  const accepts = (input: object) => recommendChart.input.safeParse(input).success;
  expect(accepts({ columns: ['region'] })).toBe(false);
  expect(accepts({ sql: 'SELECT region FROM sales', columns: ['region'] })).toBe(true);
});
