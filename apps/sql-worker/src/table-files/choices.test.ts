import { describe, expect, it } from 'vitest';
import { read } from '../../../../test/support/table-files.js';
import { column } from '../../../../test/support/table-samples.js';

describe('appending', () => {
  const onto = (type) => ({
    if_exists: 'append',
    appendTo: new Map([
      [
        'data',
        new Map([
          ['id', 'integer'],
          ['x', type],
        ]),
      ],
    ]),
  });

  it("reads values by the table's types", async () => {
    expect((await column(['12', 'NA'], onto('text'))).values).toEqual(['12', 'NA']);
    expect((await column(['5.00', 'NA'], onto('integer'))).values).toEqual([5, null]);
    expect((await column(['NA'], onto('date'))).values).toEqual([null]);
  });

  it.each([
    ['7,5', 'integer', { type: 'numeric' }, 7.5],
    ['1.125', 'integer', { type: 'numeric' }, 1.125],
    ['5 EUR', 'integer', { type: 'integer', currency: '€' }, 5],
    ['2024-03-05 10:00', 'date', { type: 'timestamp' }, '2024-03-05T10:00:00'],
  ])('plans %s for %s as %j', async (cell, type, planned, value) => {
    expect(await read(`id,x\n1,"${cell}"`, onto(type))).toMatchObject({
      columns: [{}, planned],
      rows: [[1, value]],
    });
  });

  it.each([
    ['007', 'integer', { misfit: { place: 'line 2', cell: '007' } }],
    ['05/03/2024', 'date', { undecidedDate: '05/03/2024' }],
  ])('says what keeps %s out of %s', async (cell, type, planned) => {
    expect((await read(`id,x\n1,${cell}`, onto(type))).columns[1]).toMatchObject({ type, ...planned });
  });

  it('takes a currency from the header too', async () => {
    expect((await read('Amount (USD),金额（万元）\n1,2')).columns).toMatchObject([
      { currency: '$' },
      { currency: '¥' },
    ]);
  });
});

describe('overruling', () => {
  it.each([
    ['text', ['12', 'NA'], ['12', 'NA']],
    ['integer', ['007', '5.0'], [7, 5]],
    ['numeric', ['1.1', '1.10'], [1.1, 1.1]],
    ['boolean', ['1', 'N'], [true, false]],
    ['date', ['20240305', '5.3.24'], ['2024-03-05', '2024-03-05']],
  ])('types makes a column %s', async (type, cells, values) => {
    expect(await column(cells, { types: { x: type } })).toEqual({ type, values, warnings: [] });
  });

  it.each([
    [{ x: 'integer' }, ['1', '1.125'], /"x".*"1.125" on line 3/],
    [{ x: 'date' }, ['2024-03-05 10:00'], /line 2/],
    [{ y: 'text' }, ['1'], /"y".*id, x/],
  ])('types %j refuses %j', async (types, cells, message) => {
    await expect(column(cells, { types })).rejects.toMatchObject({
      code: 'types_mismatch',
      message: expect.stringMatching(message),
    });
  });

  it('takes separator, decimal_mark and date_order in place of its guesses', async () => {
    const options = { separator: '~', decimal_mark: ',', date_order: 'mdy' };
    expect(await read('a,b~c~d\nx,y~1.250~3/4/24', options)).toMatchObject({
      rows: [['x,y', 1250, '2024-03-04']],
      columns: [{}, { decimalMark: ',' }, { dateOrder: 'mdy' }],
      warnings: [],
    });
  });
});
