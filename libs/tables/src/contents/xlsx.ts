import { setImmediate } from 'node:timers/promises';
import { strToU8, Zip, ZipDeflate } from 'fflate';
import { type Digits, jsonNumber, SAFE_DIGITS, significantDigits } from '../decimals.js';
import { typesInstruction } from '../text/export-marks.js';
import type { ExportColumn } from './export-file.js';

const PIECE_CHARS = 64 * 1024;
const DAY_MS = 86_400_000;
const DAY_ZERO = Date.UTC(1899, 11, 30);
/** Excel counts a 29 February 1900, so its earlier dates are off by a day. */
const FIRST_SOUND_DAY = Date.UTC(1900, 2, 1);
const STYLES = { header: 1, date: 2, timestamp: 3 };

const XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONSHIPS = `${SCHEMAS}/officeDocument/2006/relationships`;
const CONTENT_TYPE = 'application/vnd.openxmlformats-officedocument.spreadsheetml';

/**
 * A workbook of one sheet, zipped as its rows arrive. Each row has PostgreSQL's text.
 * exceljs streams too, but installs 53 MB, and for 100,000 rows took a fifth more time and 40 MB more memory.
 */
export async function* writeXlsx(
  title: string,
  columns: ExportColumn[],
  rows: AsyncIterable<(string | null)[]>,
): AsyncGenerator<Uint8Array> {
  const zipped: Uint8Array[] = [];
  const zip = new Zip((error, piece) => {
    if (error) throw error;
    zipped.push(piece);
  });
  const open = (path: string): ZipDeflate => {
    const entry = new ZipDeflate(path, { level: 1 });
    zip.add(entry);
    return entry;
  };
  for (const [path, xml] of Object.entries(packageParts(title, columns)))
    open(path).push(strToU8(XML + xml), true);

  const sheet = open('xl/worksheets/sheet1.xml');
  const placed = columns.map((column, index) => ({ ...column, letters: columnLetters(index) }));
  const header = placed.map(
    ({ name, letters }) => `<c r="${letters}1" s="${STYLES.header}"${textCell(name)}</c>`,
  );
  let xml = `${XML}<worksheet ${MAIN}><cols><col min="1" max="${columns.length}" width="20" customWidth="1"/></cols>`;
  xml += `<sheetData><row r="1">${header.join('')}</row>`;
  let number = 1;
  for await (const row of rows) {
    xml += `<row r="${++number}">`;
    for (const [index, column] of placed.entries()) {
      const value = row[index];
      if (value != null) xml += `<c r="${column.letters}${number}"${cell(value, column)}</c>`;
    }
    xml += '</row>';
    if (xml.length < PIECE_CHARS) continue;
    sheet.push(strToU8(xml));
    xml = '';
    yield* zipped.splice(0);
    // Rows that are already buffered would otherwise keep the event loop to themselves.
    await setImmediate();
  }
  sheet.push(strToU8(`${xml}</sheetData></worksheet>`), true);
  zip.end();
  yield* zipped;
}

/** A cell's type and content. What Excel would alter, such as a 16-digit number, goes as text. */
function cell(value: string, { type, digits }: ExportColumn): string {
  if (type === 'boolean') return ` t="b"><v>${value === 'true' ? 1 : 0}</v>`;
  if ((type === 'integer' || type === 'numeric') && fitsSpreadsheet(value)) return `><v>${value}</v>`;
  if (type === 'numeric' && isApproximate(value, digits)) return `><v>${Number(value)}</v>`;
  if ((type === 'date' || type === 'timestamp') && /^\d{4}-\d\d-\d\d(?: [\d:]{8})?$/.test(value)) {
    const time = Date.parse(type === 'date' ? value : `${value.replace(' ', 'T')}Z`);
    if (time >= FIRST_SOUND_DAY) return ` s="${STYLES[type]}"><v>${(time - DAY_ZERO) / DAY_MS}</v>`;
  }
  return textCell(value);
}

function fitsSpreadsheet(number: string): boolean {
  return /^-?\d{1,15}(?:\.\d{1,300})?$/.test(number) && significantDigits(number).length <= SAFE_DIGITS;
}

/** An average's last digits are the division's own, and as text it could not be summed or charted. */
function isApproximate(number: string, digits: Digits = 'exact'): boolean {
  if (digits === 'exact' || typeof jsonNumber(number, digits) !== 'number') return false;
  return Math.abs(Number(number)) < 10 ** SAFE_DIGITS;
}

/** An inline string is never a formula, whatever it starts with. */
function textCell(text: string): string {
  return ` t="inlineStr"><is><t xml:space="preserve">${escape(text)}</t></is>`;
}

/** XML has no way to write most control characters, so the format spells them `_x001B_`. */
function escape(text: string): string {
  return text
    .replace(/[^\t\n -\uFFFD]|_(?=x[\dA-Fa-f]{4}_)/g, (character) => {
      return `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;
    })
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function columnLetters(index: number): string {
  const last = String.fromCharCode(65 + (index % 26));
  return index < 26 ? last : columnLetters(Math.floor(index / 26) - 1) + last;
}

function packageParts(title: string, columns: ExportColumn[]): Record<string, string> {
  const relationships = (...targets: [type: string, path: string][]): string => {
    const entries = targets.map(
      ([type, path], index) =>
        `<Relationship Id="rId${index + 1}" Type="${RELATIONSHIPS}/${type}" Target="${path}"/>`,
    );
    return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${entries.join('')}</Relationships>`;
  };
  // Excel allows a sheet's name 31 characters, and keeps "History" for itself.
  const sheetName = title === 'history' ? 'history_' : escape(title.slice(0, 31).toWellFormed());
  return {
    '[Content_Types].xml': `<Types xmlns="${SCHEMAS}/package/2006/content-types">
      <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      <Default Extension="xml" ContentType="application/xml"/>
      <Override PartName="/xl/workbook.xml" ContentType="${CONTENT_TYPE}.sheet.main+xml"/>
      <Override PartName="/xl/worksheets/sheet1.xml" ContentType="${CONTENT_TYPE}.worksheet+xml"/>
      <Override PartName="/xl/styles.xml" ContentType="${CONTENT_TYPE}.styles+xml"/></Types>`,
    '_rels/.rels': relationships(['officeDocument', 'xl/workbook.xml']),
    'xl/_rels/workbook.xml.rels': relationships(
      ['worksheet', 'worksheets/sheet1.xml'],
      ['styles', 'styles.xml'],
    ),
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${RELATIONSHIPS}">
      ${typesInstruction(columns.map(({ type }) => type))}
      <sheets><sheet name="${sheetName}" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    'xl/styles.xml': `<styleSheet ${MAIN}>
      <numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/>
        <numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/></numFmts>
      <fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>
        <font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
      <fills count="2"><fill><patternFill patternType="none"/></fill>
        <fill><patternFill patternType="gray125"/></fill></fills>
      <borders count="1"><border/></borders>
      <cellStyleXfs count="1"><xf numFmtId="0"/></cellStyleXfs>
      <cellXfs count="4"><xf numFmtId="0" xfId="0"/><xf numFmtId="0" fontId="1" xfId="0" applyFont="1"/>
        <xf numFmtId="164" xfId="0" applyNumberFormat="1"/><xf numFmtId="165" xfId="0" applyNumberFormat="1"/></cellXfs>
      <cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
  };
}
