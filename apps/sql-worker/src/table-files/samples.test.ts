import { describe, expect, it } from 'vitest';
import { read } from '../../../../test/support/table-files.js';
import { fixture } from '../../../../test/support/table-samples.js';

const expected: Record<string, any> = JSON.parse(fixture('expected.json').toString());

describe('the sample files', () => {
  it.each(Object.entries(expected))('%s', async (filename, { encoding, refused, tables }) => {
    const reading = read(fixture(filename), { filename, encoding });
    if (refused) return expect(reading).rejects.toThrow(new RegExp(refused, 'i'));
    expect(
      (await reading).tables.map(({ columns, rows }) => ({
        columns: columns.map(({ name, type }) => ({ name, type })),
        row_count: rows.length,
        first_row: rows[0],
      })),
    ).toEqual(tables);
  });
});

describe('the ordinary files', () => {
  const cases: Record<string, any> = JSON.parse(fixture('ordinary/cases.json').toString());

  it.each(Object.entries(cases))('%s', async (filename, { encoding, says, tables }) => {
    const file = await read(fixture(`ordinary/${filename}`), { filename, encoding });
    if (says) return expect(file.warnings.join()).toContain(says);
    expect(file.tables).toHaveLength(tables.length);
    for (const [index, { columns, more_columns, row_count, rows, sums = [] }] of tables.entries()) {
      const table = file.tables[index]!;
      expect(table.columns.slice(0, more_columns && columns.length)).toMatchObject(
        columns.map(({ type, name, words }) => ({
          type,
          name: name ?? expect.stringMatching(words.join('.*')),
        })),
      );
      expect(table.rows).toHaveLength(row_count);
      if (rows) expect(table.rows).toEqual(rows);
      for (const [at, sum] of sums.entries()) {
        if (sum !== null) expect(table.rows.reduce((total, row) => total + Number(row[at]), 0)).toBe(sum);
      }
    }
  });
});
