import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { extract } from '../extraction/extract.js';
import { LIMITS } from '../extraction/fixtures/read.js';
import { Engine } from './engine.js';
import { fixture, jpeg, note, pdfOf, scribble, sheet, typed } from './fixtures/scans.js';
import { pageWarning } from './page-warning.js';
import { openPages } from './pictures.js';
import { readPage } from './read-page.js';
import { inReadingOrder } from './reading-order.js';

let engine: Engine;
beforeAll(async () => void (engine = await Engine.start()));
afterAll(() => engine.stop());

const FERRY = ['The ferry leaves the north quay at', 'six, and the fare is 14.50 a head.'];
const first = (bytes: Uint8Array, filename = 'a.pdf') => extract({ filename, bytes, encoding: null }, LIMITS);

/** As ingestion and OCR do between them. */
async function read(bytes: Uint8Array) {
  const { scannedPages = [] } = await first(bytes);
  const pages = await openPages(bytes);
  const scans = [];
  for (const page of scannedPages) scans.push({ page, ...(await readPage(engine, pages, page)) });
  await pages.close();
  const layouts = new Map(scans.map(({ page, layout }) => [page, JSON.stringify(layout)]));
  const { blocks } = await extract({ filename: 'a', bytes, encoding: null, scans: layouts }, LIMITS);
  return { lines: blocks.map(({ text }) => text), blocks, scans, warning: pageWarning(scans) };
}

describe('a page', () => {
  test('is read however it lies', async () => {
    const pages = [jpeg(note(FERRY, 3)), jpeg(note(FERRY, 88)), jpeg(note(FERRY), { rotate: 180 })];
    const { blocks, warning } = await read(pdfOf(...pages));
    expect(blocks).toMatchObject([1, 2, 3].map((page) => ({ page, text: FERRY.join(' ') })));
    expect(warning).toBeNull();
  });

  test('is read in Chinese, with no spaces between its words', async () => {
    const { blocks } = await read(fixture('zh-notice.jpg'));
    expect(blocks[0]).toMatchObject({ text: '仓库管理通知', level: 0 });
    expect(blocks[1]?.text).toMatch(/所有危险品必须存放在三号仓库.每批不得超过120公斤/);
  });

  test('stays Chinese where a rare character makes Tesseract prefer English', async () => {
    expect((await read(fixture('zh-rare.jpg'))).lines).toEqual([expect.stringContaining('车间的一种配件')]);
  });

  test('is read from CCITT, JBIG2 and JPEG 2000', async () => {
    const bilevel = '/ColorSpace /DeviceGray /BitsPerComponent 1';
    const pages = Object.entries({
      'line.ccitt': `/Filter /CCITTFaxDecode /DecodeParms << /K -1 /Columns 800 >> ${bilevel}`,
      'line.jbig2': `/Filter /JBIG2Decode ${bilevel}`,
      'line.jp2': '/Filter /JPXDecode',
    }).map(([name, format]) => ({ width: 800, height: 160, data: fixture(name), format }));
    expect((await read(pdfOf(...pages))).lines).toEqual([
      'The fax arrived on Monday.',
      'The copier jammed on Tuesday.',
      'The archive opens on Friday.',
    ]);
  });

  test('with a watermark or a stamp as its text is read, and the stamp stands once', async () => {
    const content = 'BT /F 30 Tf 0.9 0.2 -0.2 0.9 30 15 Tm (COPY) Tj ET';
    const { lines, warning } = await read(pdfOf(jpeg(note(FERRY), { content })));
    expect([lines, warning]).toEqual([[FERRY.join(' '), 'COPY'], null]);
  });

  test("with a scanner's own text over it is not doubled", async () => {
    const content = `BT 3 Tr /F 10 Tf 15 34 Td (${FERRY[0]}) Tj 0 -12 Td (${FERRY[1]}) Tj ET`;
    expect((await read(pdfOf(jpeg(note(FERRY), { content })))).lines).toEqual([FERRY.join(' ')]);
  });

  test('of text has its pictures read, under the heading that they stand under', async () => {
    const prose = (y: number, name: string) =>
      `BT /F 16 Tf 50 ${y} Td (${name}) Tj /F 10 Tf 0 -12 Td ${[1, 2, 3, 4]
        .map(
          (i) => `0 -12 Td (the ${name} crossing runs on day ${i} of the week, whatever the weather is,) Tj`,
        )
        .join(' ')} ET`;
    const content = `${prose(700, 'Summer')} ${prose(400, 'Winter')}`;
    const picture = sheet(240, 80, (pen) => FERRY.forEach((line, i) => pen.fillText(line, 15, 30 + 12 * i)));
    const { blocks, scans, warning } = await read(
      pdfOf(jpeg(picture, { content, at: [50, 500] }), jpeg(picture, { content, at: [300, 680] })),
    );
    // The second is a letterhead.
    expect([scans.map(({ page }) => page), warning]).toEqual([[1], null]);
    expect(blocks.slice(0, 4)).toMatchObject([
      { text: 'Summer', level: 0 },
      { text: expect.stringContaining('Summer crossing') },
      { text: FERRY.join(' '), level: undefined },
      { text: 'Winter', level: 0 },
    ]);
  });

  test('whose font does not say which letters it shows is read, and a few such words are marked', async () => {
    const few = `BT /F 10 Tf 50 700 Td (${FERRY.join(' ')} Ask for ) Tj /U 10 Tf (Ines) Tj ET`;
    const file = pdfOf('BT /U 10 Tf 50 700 Td (The gate opens at six.) Tj ET', few);
    expect((await read(file)).lines).toEqual([
      'The gate opens at six.',
      `${FERRY.join(' ')} Ask for [illegible]`,
    ]);
    expect(await first(file)).toMatchObject({ scannedPages: [1], garbledPages: [2] });
  });

  test('is named if it is damaged or illegible, and not if it is blank', async () => {
    const blank = sheet(200, 100, (pen) => {
      for (let i = 0; i < 20; i++) pen.fillRect((i * 37) % 200, (i * 53) % 100, 0.5, 0.5);
      pen.fillRect(0, 0, 2, 100);
    });
    const damaged = jpeg(note(FERRY), { format: '/Filter /JPXDecode' });
    const { scans, lines, warning } = await read(
      pdfOf(typed('Minutes'), '', jpeg(blank), damaged, jpeg(scribble())),
    );
    expect(scans.map(({ page }) => page)).toEqual([3, 4, 5]);
    expect(lines).toEqual(['Minutes']);
    expect(warning).toBe('The pictures on pages 4, 5 could not be read, so any text in them is missing.');
  });

  test('marks a line that is illegible, however much else is clear', async () => {
    const page = sheet(200, 130, (pen) => {
      for (let i = 0; i < 7; i++) pen.fillText(FERRY[0]!, 15, 20 + 13 * i);
      pen.drawImage(scribble(), 55, 55, 390, 45, 15, 103, 94, 10.8);
    });
    const { lines, warning } = await read(page.toBuffer('image/png'));
    expect(lines.at(-1)).toContain('[illegible]');
    expect(warning).toContain('Page 1 was hard to read');
  });

  test('is named if its figures are too coarse to trust', async () => {
    const coarse = sheet(60, 24, (pen) => {
      pen.font = '2.1px Print';
      for (const [i, text] of ['Opening balance', 'Rent for March', 'Closing balance'].entries()) {
        pen.fillText(text, 4, 6 + 4 * i);
        pen.fillText(`${i + 3},861.${i}8`, 40, 6 + 4 * i);
      }
    });
    expect((await read(coarse.toBuffer('image/jpeg', 30))).warning).toMatch(/page 1 /i);
  });
});

describe('a table', () => {
  const rows = [
    ['Item', 'Qty', 'Paid in', 'Paid out'],
    ['Rent', '1', '', '1,250.00'],
    ['Deposit', '7', '480.75', ''],
    ['Refund', '4', '36.20', ''],
  ];
  const edges = [10, 70, 105, 160, 215];

  test.each(['plain', 'ruled'])('that is %s keeps its columns', async (style) => {
    const table = sheet(
      225,
      100,
      (pen) => {
        if (style === 'ruled') {
          for (let i = 0; i <= rows.length; i++) pen.fillRect(10, 14 + 18 * i, 205, i === 0 ? 18 : 0.6);
          for (const x of edges) pen.fillRect(x, 14, 0.6, 18 * rows.length);
        }
        for (const [i, row] of rows.entries()) {
          pen.fillStyle = style === 'ruled' && i === 0 ? '#fff' : '#222';
          for (const [j, text] of row.entries()) {
            pen.textAlign = j === 0 ? 'left' : 'right';
            pen.fillText(text, j === 0 ? 14 : edges[j + 1]! - 4, 27 + 18 * i);
          }
        }
      },
      -1.5,
    );
    const { lines } = await read(table.toBuffer('image/png'));
    expect(lines.map((line) => line.split('|').map((cell) => cell.trim()))).toEqual(rows);
  });

  test('is read across, and prose in columns down', () => {
    const order = (textOf: (row: number, column: number) => string) => {
      const pieces = [0, 1, 2, 3, 4].flatMap((row) =>
        [0, 1].map((column) => ({
          text: textOf(row, column),
          left: 220 * column,
          right: 220 * column + 200,
          y: 12 * row,
          size: 10,
        })),
      );
      return inReadingOrder(pieces, [], 10)
        .map(({ text }) => text.at(-1))
        .join('');
    };
    expect(order((_, column) => `and so on ${column}`)).toBe('0000011111');
    expect(order((_, column) => `A long cell ${column}`)).toBe('0101010101');
  });
});

describe('a picture', () => {
  test('is turned as its EXIF says, which may mirror it', async () => {
    const mirrored = sheet(200, 60, (pen) => {
      pen.transform(-1, 0, 0, 1, 200, 0);
      pen.fillText('The gate opens at six.', 15, 30);
    }).toBuffer('image/jpeg');
    const exif = Buffer.from(
      'ffe100224578696600004d4d002a00000008000101120003000000010002000000000000',
      'hex',
    );
    const photo = Buffer.concat([mirrored.subarray(0, 2), exif, mirrored.subarray(2)]);
    expect((await read(photo)).lines).toEqual(['The gate opens at six.']);
  });

  test('is refused if it is cut off', async () => {
    for (const whole of [note(FERRY).toBuffer('image/png'), note(FERRY).toBuffer('image/jpeg')])
      await expect(first(whole.subarray(0, whole.length / 2), 'a')).rejects.toThrow('its end is missing');
  });

  test('is refused by its header if it is huge', async () => {
    const huge = note([]).toBuffer('image/png');
    huge.writeUInt32BE(30_000, 16);
    huge.writeUInt32BE(20_000, 20);
    await expect(first(huge, 'a.png')).rejects.toThrow('30000 × 20000 pixels, and the limit is 80 million');
  });
});

test('a warning names runs of pages by their ends', () => {
  const unsure = [2, 3, 4, 9].map((page) => ({ page, outcome: 'unsure' as const }));
  expect(pageWarning([{ page: 1, outcome: 'skipped' }, ...unsure, { page: 10, outcome: 'read' }])).toBe(
    'The picture on page 1 was not read, because OCR is off. Pages 2–4, 9 were hard to read: check their figures and names against the original.',
  );
});
