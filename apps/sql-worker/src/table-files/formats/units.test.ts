import { strToU8, zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { read, readAs, shown } from '../../../../../test/support/table-files.js';
import { fixture } from '../../../../../test/support/table-samples.js';

it("reads pyarrow's durations and DuckDB's intervals as a workbook's", async () => {
  expect((await read(fixture('durations.parquet'), { filename: 'a.parquet' })).rows).toEqual([
    ['37:30:00', '00:00:01.5', '00:00:00.000001', '01:00:00', 1],
    [null, '-00:01:30', '00:00:00', '00:00:00.000000005', 2],
  ]);
  expect((await read(fixture('intervals.parquet'), { filename: 'a.parquet' })).rows.flat()).toEqual([
    '37:30:00',
    '14 mons 00:00:00.25',
  ]);
});

/** As LibreOffice saves them: the cell has only the sign, and its format the country. */
function amountsIn(...countries: string[]) {
  const styles = countries.map(
    (country) => `<number:currency-style style:name="N${country}">
      <number:currency-symbol number:country="${country}">¥</number:currency-symbol><number:number/></number:currency-style>
      <style:style style:name="${country}" style:data-style-name="N${country}"/>`,
  );
  const cells = [
    '<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>',
    ...countries.map(
      (country) =>
        `<table:table-cell table:style-name="${country}" office:value-type="currency" office:currency="¥" office:value="5"/>`,
    ),
  ];
  const rows = cells.map((cell) => `<table:table-row>${cell}</table:table-row>`);
  const content = `<office:document-content>${styles.join('')}<office:spreadsheet>
    <table:table table:name="a">${rows.join('')}</table:table></office:spreadsheet></office:document-content>`;
  const mimetype = strToU8('application/vnd.oasis.opendocument.spreadsheet');
  return read(zipSync({ mimetype, 'content.xml': strToU8(content) }), { filename: 'a.ods' });
}

it('tells yen from yuan by the country of their format', async () => {
  expect((await amountsIn('JP', 'CN')).rows.flat()).toEqual(['5 JPY', '¥5']);
  expect((await amountsIn('JP')).columns).toMatchObject([{ type: 'integer', currency: 'JPY' }]);
  const formats = ['[$¥-ja-JP]0', '[$¥-0411]0', '[$¥-804]0', '[$$-zh-Hant-TW]0'];
  const { rows } = await readAs('xlsx', [['x'], ...formats.map((format) => [shown(5, format)])]);
  expect(rows.flat()).toEqual(['5 JPY', '5 JPY', '¥5', '5 TWD']);
});

it("keeps the scale that a number's format shows", async () => {
  const { columns } = await readAs('xlsx', [['收入'], [shown(5, '0"万元"')]]);
  expect(columns).toMatchObject([{ comment: '收入 (万元)' }]);
});
