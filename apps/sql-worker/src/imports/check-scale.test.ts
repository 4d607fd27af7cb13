import { expect, it } from 'vitest';
import { read } from '../../../../test/support/table-files.js';
import { scaleIn } from '../table-files/notations/scales.js';
import { checkAppend } from './check-append.js';
import { replaceWarnings } from './check-targets.js';

it.each([
  ['单位：万元', 4],
  ['单位： 人民币百万元', 6],
  ['2024年收入（亿元）', 8],
  ['单位：元', 0],
  ['Sales in USD thousands', 3],
  ['In thousands of Swiss francs', 3],
  ["Revenue ($'000)", 3],
  ['Umsatz in Mio. €', 6],
  ['Beträge in TEUR', 3],
  ['Sales in Europe', undefined],
  ['Thousands of orders from the 2000s', undefined],
  ['消费超过 100 万元或五百万元的客户', undefined],
  ['Directeur', undefined],
])('%s gives the power %s', (text, power) => {
  expect(scaleIn(text)?.power).toBe(power);
});

const titled = (title: string) => `${title}\nshop,item,amount\nA,x,10\nB,y,25`;
const withUnits = (unit: string) => `shop,item,amount\n,,(${unit})\nA,x,10\nB,y,25`;

async function noticesOf(check, first: string, next: string) {
  const notices = check({ ...(await read(first)), primary_key: [] }, await read(next));
  return (notices.notices ?? notices).map(({ code }) => code);
}

it.each([checkAppend, replaceWarnings])('%o refuses another scale, and warns of none', async (check) => {
  for (const [first, next] of [
    [titled('单位：万元'), titled('单位：元')],
    [titled('in thousands'), titled('in millions')],
    [titled('Sales'), titled('in thousands')],
    [withUnits('万元'), withUnits('元')],
  ] as const) {
    await expect(noticesOf(check, first, next)).rejects.toMatchObject({ code: 'scale_mismatch' });
  }
  expect(await noticesOf(check, titled('in thousands'), titled('Sales'))).toEqual(['scale_unstated']);
  expect(await noticesOf(check, titled('in thousands'), titled('Angaben in Tsd.'))).toEqual([]);
  expect(await noticesOf(check, titled('Sales'), titled('单位：元'))).toEqual([]);
});
