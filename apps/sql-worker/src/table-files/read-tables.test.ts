import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { read } from '../../../../test/support/table-files.js';
import { editWorkbookPart, fixture, workbook } from '../../../../test/support/table-samples.js';

describe('layout', () => {
  it.each([
    'sep=;\nitem;qty;note\npen;2;\nink;3;',
    'item|qty|note\rpen|2|\r\nink|3|\n',
    'item, qty, note\n"pen", "2", ""\n"ink", 3',
    '```csv\nitem,qty,note\npen,2,\nink,3,\n```',
    'item,qty,note\n-,(pcs),\npen,2,\nink,3,',
    'Stock, March\nitem,qty,note\npen,2,\nink,3,',
    'Store:,Leeds,\n\nitem,qty,note\npen,2,\nink,3,\n\nGrand total,5,\n',
  ])('finds the table in %j', async (text) => {
    const { names, rows } = await read(text);
    expect(names).toEqual(['item', 'qty', 'note']);
    expect(rows.map((row) => row.join())).toEqual(['pen,2,', 'ink,3,']);
  });

  it('skips a total that adds up, which then has no say in the types', async () => {
    const table = await read('日期,金额\n2024-01-01,"1,000"\n2024-01-02,20\n合计,"1,020.00"');
    expect(table.columns.map(({ type }) => type)).toEqual(['date', 'integer']);
    expect(table.rows).toHaveLength(2);
    expect(table.warnings).toEqual([expect.stringContaining('Skipped the total on line 4')]);
  });

  it.each([
    ['100%', 2],
    ['70%', 3],
  ])('takes a last row of %s under shares for a total only if it is their sum', async (total, rows) => {
    expect((await read(`team,share\na,10%\nb,90%\nTotal,${total}`)).rows).toHaveLength(rows);
  });

  it('refuses a row that runs far over, instead of taking it for the header', async () => {
    await expect(read('name,qty\nAnn,5\nBob,6,late,wet,torn\nCy,7')).rejects.toMatchObject({
      code: 'too_many_columns',
      message: expect.stringContaining('line 3'),
    });
  });

  it('keeps a row that is only called Total', async () => {
    const { rows, warnings } = await read('company,stations\nShell,40\nBP,20\nTotal,17');
    expect(rows.at(-1)).toEqual(['Total', 17]);
    expect(warnings).toEqual([expect.stringContaining('Kept line 4')]);
  });

  it('names tables after the file, or the given name and each sheet', async () => {
    expect((await read('a\n1', { filename: 'pg_2024 Q1.CSV' })).name).toBe('_pg_2024_q1');
    const { tables } = await read(fixture('multi-sheet.xlsx'), { name: 'HR' });
    expect(tables.map(({ name }) => name)).toEqual([
      expect.stringMatching(/^hr_/),
      expect.stringMatching(/^hr_/),
    ]);
  });

  it("skips a chart's sheet, and keeps NUL out of a sheet's name", async () => {
    const edited = editWorkbookPart(workbook([{ A1: 'n' }, { A2: 1 }]), (xml) =>
      xml.replace(
        /<sheet sheetId="1" name="\w*"/,
        '<sheet name="Chart1" sheetId="9" r:id="chart"/><sheet sheetId="1" name="Da_x0000_ta"',
      ),
    );
    expect(await read(edited)).toMatchObject({
      displayName: 'Data',
      warnings: [expect.stringContaining('Skipped sheet "Chart1"')],
    });
  });

  it('decodes characters that lie across two pieces', async () => {
    const { rows } = await read(`名,数\r\n${'𠮷祥路店,1\r\n'.repeat(30_001)}`);
    expect(new Set(rows.map((row) => row.join()))).toEqual(new Set(['𠮷祥路店,1']));
    expect(rows).toHaveLength(30_001);
  });
});

describe('refusals', () => {
  const columns = (count) => `${Array.from({ length: count }, (_, index) => `c${index}`).join()}\n1`;
  const padded = zipSync({
    ...unzipSync(fixture('multi-sheet.xlsx')),
    'pad.xml': new Uint8Array(6 * 2 ** 20),
  });

  it.each([
    ['encoding_required', 'a\n1', { encoding: 'klingon' }],
    ['encoding_required', Buffer.from('a,b\n1,2', 'utf16le'), {}],
    ['unclosed_quote', 'a,b\n1,"open\n2,x\n3,"closed"\n', {}],
    ['too_many_columns', columns(1601), {}],
    ['empty_file', '', {}],
    ['unsupported_file', '<html><table>', { filename: 'page.xls' }],
    ['invalid_workbook', Buffer.from('d0cf11e0a1b11ae1', 'hex'), { filename: 'old.xls' }],
    ['unsupported_file', '{"a": 1}', { filename: 'data.json' }],
    ['invalid_workbook', zipSync({ 'a.txt': strToU8('a') }), { filename: 'a.xlsx' }],
    ['file_too_large', padded, { filename: 'a.xlsx' }],
  ])('%s (%#)', async (code, content, options) => {
    await expect(read(content, options)).rejects.toMatchObject({ code });
  });

  it('skips a stray cell, and refuses so many that they fill the memory', async () => {
    const rows = [{ A1: 'n' }, { A2: 1 }];
    expect((await read(workbook([...rows, { XFD1048576: 'x' }]))).skipped).toMatchObject([
      { row: 1_048_576 },
    ]);
    const strays = Array.from({ length: 50 }, (_, index) => ({ [`XFD${index + 3}`]: 'x' }));
    await expect(read(workbook([...rows, ...strays]))).rejects.toMatchObject({ code: 'file_too_large' });
  });

  it("keeps NUL out of the reader's complaint", async () => {
    const parts = unzipSync(fixture('multi-sheet.xlsx'));
    const path = 'xl/_rels/workbook.xml.rels';
    parts[path] = strToU8(strFromU8(parts[path]!).replace('worksheets/', '\0'));
    await expect(read(zipSync(parts))).rejects.toThrow('"xl/sheet');
  });

  it('takes 1,600 columns', async () => {
    expect((await read(columns(1600))).columns).toHaveLength(1600);
  });
});
