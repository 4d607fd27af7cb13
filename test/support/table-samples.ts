import { readFileSync } from 'node:fs';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { read } from './table-files.js';

export const fixture = (name) =>
  readFileSync(new URL(`../../apps/sql-worker/src/table-files/fixtures/${name}`, import.meta.url));

export async function column(cells, options?) {
  const { columns, rows, warnings } = await read(
    `id,x\n${cells.map((cell) => `1,"${cell}"`).join('\n')}`,
    options,
  );
  return { type: columns[1]!.type, values: rows.map((row) => row[1]), warnings };
}

/** A workbook with these rows in its sheet, and with style 1 in this number format. */
export function workbook(rows: Record<string, unknown>[], format = 'General') {
  const cell = ([place, value]) =>
    typeof value === 'string'
      ? `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`
      : `<c r="${place}" s="1"><v>${value}</v></c>`;
  const xml = rows.map((row) => `<row>${Object.entries(row).map(cell).join('')}</row>`).join('');
  return zipSync({
    ...unzipSync(fixture('dates-merged-title.xlsx')),
    'xl/worksheets/sheet1.xml': strToU8(`<worksheet><sheetData>${xml}</sheetData></worksheet>`),
    'xl/styles.xml': strToU8(
      `<styleSheet><numFmts><numFmt numFmtId="170" formatCode="${format}"/></numFmts>
       <cellXfs><xf numFmtId="0"/><xf numFmtId="170"/></cellXfs></styleSheet>`,
    ),
  });
}

export function editWorkbookPart(bytes: Uint8Array, edit: (xml: string) => string) {
  const parts = unzipSync(bytes);
  return zipSync({ ...parts, 'xl/workbook.xml': strToU8(edit(strFromU8(parts['xl/workbook.xml']!))) });
}
