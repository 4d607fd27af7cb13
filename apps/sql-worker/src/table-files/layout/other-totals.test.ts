import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { seeded } from '../../../../../test/support/fuzz.js';
import { csv, read, readAs } from '../../../../../test/support/table-files.js';

/** Rows apart by ` / `, cells by commas. */
const grid = (text: string) =>
  text
    .split(' / ')
    .map((row) => row.split(',').map((cell) => (/^-?\d[\d.]*$/.test(cell) ? Number(cell) : cell || null)));

describe.each(['csv', 'xlsx'])('in %s', (format) => {
  it.each([
    ['r,item,n / East,a,10 / East,b,21 / East,,31 / West,a,5 / West,,5 / ,,36', [4, 6, 7]],
    [
      'r,item,n / NULL,NULL,43 / East,NULL,31 / East,a,10 / East,b,21 / West,NULL,12 / West,a,5 / West,b,7',
      [2, 3, 6],
    ],
    ['r,item,n / ,,43 / West,a,5 / East,b,21 / East,a,10 / West,b,7 / West,,12 / East,,31', [2, 7, 8]],
    ['r,item,n / E,a,10 / E,b,21 / W,a,5 / W,b,7 / E,,31 / W,,12 / ,a,15 / ,b,28 / ,,43', [6, 7, 8, 9, 10]],
    ['yr,q,n / 2023,1,10 / 2023,2,21 / 2023,,31 / 2024,1,5 / 2024,2,7 / 2024,,12 / ,,43', [4, 7, 8]],
    ['year,item,n / 2023,a,10 / 2023,b,21 / 2023,,31 / 2024,a,5 / 2024,b,7 / 2024,,12', [4, 7]],
    ['r,item,buyers,n,g / E,a,4,10,0 / E,b,4,21,0 / E,,6,31,1 / W,a,2,5,0 / W,,2,5,1 / ,,7,36,3', [4, 6, 7]],
    ['r,item,n / E,a,10 / E,,4 / E,,14 / W,a,5 / W,b,7 / W,,12 / ,a,3 / ,,3 / ,,29', [4, 7, 9, 10]],
    ['town,n / A,100 / B,250 / C,75 / NULL,425', [5]],
    ['Posten,Betrag / a,100 / b,200 / Summe,300 / MwSt. 19%,57 / Brutto,357', [4, 5, 6]],
    ['Posten,Betrag / a,100 / b,200 / Netto,300 / zzgl. 19 % USt.,57 / Gesamt,357', [4, 5, 6]],
    ['Posten,Betrag / a,100 / b,257 / Summe,357 / davon MwSt.,57', [4, 5]],
    [
      'item,cost / a,100 / b,200 / Subtotal,300 / Discount,30 / Shipping,10 / Sales tax,22.4 / Amount due,302.4',
      [4, 5, 6, 7, 8],
    ],
    ['article,montant / a,100 / b,200 / Total HT,300 / TVA 20%,60 / Total TTC,360', [4, 5, 6]],
    ['项目,金额 / 甲,100 / 乙,200 / 合计,300 / 增值税,39 / 价税合计,339', [4, 5, 6]],
    [
      'item,n / a,100 / b,200 / Total,300 / VAT,60 / Gross,360 / c,10 / d,40 / Total,50 / VAT,10 / Gross,60',
      [4, 5, 6, 9, 10, 11],
    ],
    ['r,item,n / E,a,10 / E,b,21 / E,,31 / W,a,5 / W,b,7 / W,,9 / N,a,3 / N,,8', []],
    ['name,dept,n / Ann,HR,100 / Ann,,100 / Bo,IT,200 / Bo,,200', []],
    ['who,item,n / A,x,100 / A,y,100 / A,,200 / B,x,1 / B,y,2 / C,x,3 / C,y,4', []],
    ['line,n / a,700 / b,300 / Total,1000 / Cost of sales,400 / Gross profit,600', [4]],
    ['line,n / a,700 / b,300 / Total,1000 / Income tax,200 / Net profit,800', [4]],
    ['line,n / Rent,700 / Food,300 / Tax,100', []],
    ['line,n / a,700 / b,300 / Subtotal,1000 / Shipping,50 / Total,1050', [4, 6]],
  ])('%s has no data in rows %j', async (text, lines) => {
    const rows = grid(text);
    const table = await readAs(format, rows);
    expect(table.skipped.map(({ row }) => row)).toEqual(lines);
    const kept = rows.filter((_, index) => index > 0 && !lines.includes(index + 1));
    expect(table.rows).toEqual(kept);
    expect(table.rowCount).toBe(kept.length);
    expect(table.sample).toHaveLength(kept.length);
    expect(table.warnings.join()).not.toContain('Kept');
  });
});

it("leaves a column of numbers as one, though an invoice's labels stand in it", async () => {
  const { types } = await read('Pos,Text,Betrag\n1,a,100\n2,b,200\nSumme,,300\nMwSt.,,57\nBrutto,,357');
  expect(types).toEqual(['integer', 'text', 'integer']);
});

/** As `GROUP BY` gives them, for each set of keys. */
function grouped(facts: (string | number)[][], sets: number[][]) {
  return sets.flatMap((set) => {
    const sums = new Map<string, number>();
    for (const fact of facts) {
      const key = JSON.stringify([0, 1, 2].map((index) => (set.includes(index) ? fact[index] : null)));
      sums.set(key, (sums.get(key) ?? 0) + Number(fact[3]));
    }
    return [...sums].map(([key, sum]) => [...JSON.parse(key), sum]);
  });
}
const HEADER = ['region', 'shop', 'item', 'amount'];
const ROLLUP = [[0, 1, 2], [0, 1], [0], []];
const CUBE = [...ROLLUP, [0, 2], [1, 2], [1], [2]];

it('keeps just the finest groups of a ROLLUP or a CUBE, in any order', async () => {
  const name = fc.constantFrom('Ash', 'Elm', 'Oak');
  const facts = fc.uniqueArray(fc.tuple(name, name, name, fc.integer({ min: 100, max: 99_999 })), {
    minLength: 4,
    maxLength: 20,
    selector: (fact) => fact.slice(0, 3).join(),
  });
  const exports = fc.tuple(facts, fc.constantFrom(ROLLUP, CUBE)).chain(([given, sets]) => {
    const rows = grouped(given, sets);
    return fc.shuffledSubarray(rows, { minLength: rows.length });
  });
  await fc.assert(
    fc.asyncProperty(exports, async (rows) => {
      expect((await read(csv([HEADER, ...rows]))).rows).toEqual(rows.filter((row) => !row.includes(null)));
    }),
    seeded(100),
  );
});

it('finds them in a long table and in JSON lines, unless totals are to be kept', async () => {
  const facts = Array.from({ length: 6000 }, (_, n) => [`r${n % 7}`, `s${n % 2500}`, `i${n}`, 1 + (n % 89)]);
  const rows = grouped(facts, ROLLUP);
  expect((await read(csv([HEADER, ...rows]))).rows).toEqual(facts);

  const few = grouped(facts.slice(0, 20), ROLLUP);
  const lines = few.map((row) => JSON.stringify(Object.fromEntries(HEADER.map((key, at) => [key, row[at]]))));
  expect((await read(lines.join('\n'), { filename: 'a.jsonl' })).rowCount).toBe(20);
  expect((await read(csv([HEADER, ...few]), { keep_totals: true })).rows).toEqual(few);
});
