import { describe, expect, test } from 'vitest';
import { read, relationships, zipped } from '../fixtures/read.js';

async function linesOf(body: string, parts: Record<string, string> = {}) {
  const file = zipped({
    'word/document.xml': `<w:document><w:body>${body}</w:body></w:document>`,
    'word/_rels/document.xml.rels': relationships(Object.keys(parts)),
    ...Object.fromEntries(
      Object.entries(parts).map(([name, xml]) => [`word/${name}.xml`, `<w:part>${xml}</w:part>`]),
    ),
  });
  return (await read('a.docx', file)).lines;
}

const run = (text: string, look = '') => `<w:r><w:rPr>${look}</w:rPr><w:t>${text}</w:t></w:r>`;
const p = (content: string, look = '') =>
  `<w:p><w:pPr>${look}</w:pPr>${content.startsWith('<') ? content : run(content)}</w:p>`;
const mark = (type: string, form = '') => `<w:r><w:fldChar w:fldCharType="${type}">${form}</w:fldChar></w:r>`;
const field = (instruction: string, result = '', form = '') =>
  `${mark('begin', form)}<w:r><w:instrText>${instruction}</w:instrText></w:r>${result && mark('separate') + run(result)}${mark('end')}`;
const UP = '<w:vertAlign w:val="superscript"/>';
const m = (text: string) => `<m:r><m:t>${text}</m:t></m:r>`;

test.each([
  ['10⁻¹² m', run('10') + run('-1', UP) + run('2', UP) + run(' m')],
  [
    'H₂O on the 21st',
    run('H') + run('2', '<w:vertAlign w:val="subscript"/>') + run('O on the 21') + run('st', UP),
  ],
  ['40^(a,b) and 7[^12]', run('40') + run('a,b', UP) + run(' and 7') + run('[12]', UP)],
  ['65', run('80', '<w:dstrike/>') + run('6', '<w:strike w:val="0"/>') + run('1', '<w:vanish/>') + run('5')],
  ['65', `${run('80', '<w:rStyle w:val="Old"/>')}<w:del>${run('70')}</w:del><w:ins>${run('65')}</w:ins>`],
  [
    '5 μg ☑ A ☐ B',
    `${run('5 ')}${run('m', '<w:rFonts w:ascii="Symbol"/>')}${run('g ')}<w:r><w:sym w:font="Wingdings 2" w:char="0052"/></w:r>${run(' A ')}<w:r><w:sym w:font="Wingdings 2" w:char="F0A3"/></w:r>${run(' B')}`,
  ],
  [
    'Alder, due 3 May',
    `<w:fldSimple w:instr="REF a">${run('Alder')}</w:fldSimple>${run(', due ')}${field('DATE', '3 May')}`,
  ],
  ['Sir', mark('begin') + field('MERGEFIELD sex', 'M') + mark('separate') + run('Sir') + mark('end')],
  [
    '☑☐ Blue',
    field(
      'FORMCHECKBOX',
      '',
      '<w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:ffData>',
    ) +
      `<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="0"/></w14:checkbox></w:sdtPr><w:sdtContent>${run('o')}</w:sdtContent></w:sdt>` +
      run(' ') +
      field(
        'FORMDROPDOWN',
        '',
        '<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Blue"/></w:ddList></w:ffData>',
      ),
  ],
  [
    'x=2((a+1)/3)',
    `<m:oMath>${m('x=2')}<m:f><m:num>${m('a+1')}</m:num><m:den>${m('3')}</m:den></m:f></m:oMath>`,
  ],
  [
    '√(10⁶)',
    `<m:oMath><m:rad><m:deg/><m:e><m:sSup><m:e>${m('10')}</m:e><m:sup>${m('6')}</m:sup></m:sSup></m:e></m:rad></m:oMath>`,
  ],
  ['4.5×10⁶', `<m:oMath><m:sSup><m:e>${m('4.5×10')}</m:e><m:sup>${m('6')}</m:sup></m:sSup></m:oMath>`],
  ['2 1/2', `<m:oMath>${m('2')}<m:f><m:num>${m('1')}</m:num><m:den>${m('2')}</m:den></m:f></m:oMath>`],
  ['In 2024 65', run('In 2024') + run(' 80 ', '<w:strike/>') + run('65')],
  ['10⁶', run('10') + run('6', '<w:position w:val="8"/>')],
  ['At [equation]', `${run('At ')}<w:r><w:object><o:OLEObject ProgID="Equation.3"/></w:object></w:r>`],
])('a paragraph reads %s', async (text, runs) => {
  const styles = `<w:style w:styleId="Old"><w:basedOn w:val="Gone"/></w:style><w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>`;
  expect(await linesOf(p(runs), { styles })).toEqual([text]);
});

describe('automatic numbers', () => {
  const level = (index: number, format: string, text: string, more = '') =>
    `<w:lvl w:ilvl="${index}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/>${more}</w:lvl>`;
  const numbering = (...levels: string[]) =>
    `<w:abstractNum w:abstractNumId="0">${levels.join('')}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
     <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>`;
  const item = (content: string, depth: number, list = 1, more = '') =>
    p(content, `<w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="${list}"/></w:numPr>${more}`);

  test('count struck items but not deleted ones, and restart where the file says', async () => {
    const body = [
      item('A', 0),
      item(run('struck', '<w:strike/>'), 1),
      item(`<w:del>${run('deleted')}</w:del>`, 1, 1, '<w:rPr><w:del/></w:rPr>'),
      item('B', 1),
      item('C', 2),
      item('D', 0),
      item('E', 1),
      item('F', 0, 2),
      item('G', 0, 2),
      item('H', 0, 0),
    ];
    const levels = [level(0, 'decimal', '%1.'), level(1, 'decimal', '%1.%2'), level(2, 'lowerRoman', '(%3)')];
    expect(await linesOf(body.join(''), { numbering: numbering(...levels) })).toEqual([
      '1. A',
      '1.2 B',
      '(i) C',
      '2. D',
      '2.1 E',
      '7. F',
      '8. G',
      'H',
    ]);
  });

  test('fill a table’s column of serial numbers', async () => {
    const rows = ['Rope', 'Glue'].map(
      (name) => `<w:tr><w:tc>${item('', 0)}</w:tc><w:tc>${p(name)}</w:tc></w:tr>`,
    );
    expect(
      await linesOf(`<w:tbl>${rows.join('')}</w:tbl>${item('', 0)}`, {
        numbering: numbering(level(0, 'decimal', '%1')),
      }),
    ).toEqual(['1 | Rope', '2 | Glue']);
  });

  test('come from a style, and may run on through chapters', async () => {
    const levels = [
      level(0, 'chineseCounting', '第%1章'),
      level(1, 'chineseCounting', '第%2条', '<w:lvlRestart w:val="0"/><w:pStyle w:val="a"/>'),
    ];
    const styles = '<w:style w:styleId="a"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>';
    const articles = p('条文', '<w:pStyle w:val="a"/>').repeat(10);
    const lines = await linesOf(item('总则', 0) + articles + item('附则', 0) + articles, {
      numbering: numbering(...levels),
      styles,
    });
    expect([lines[0], ...lines.slice(10, 13), lines.at(-1)]).toEqual([
      '第一章 总则',
      '第十条 条文',
      '第二章 附则',
      '第十一条 条文',
      '第二十条 条文',
    ]);
  });
});

test('a note or a text box follows its paragraph, once', async () => {
  const box = `<w:txbxContent>${p('Boxed')}</w:txbxContent>`;
  const body = p(
    `${run('Costs 40')}<w:r><w:rPr>${UP}</w:rPr><w:footnoteReference w:id="5"/></w:r>` +
      `<w:r><mc:AlternateContent><mc:Choice><w:drawing>${box}</w:drawing></mc:Choice><mc:Fallback><w:pict>${box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>`,
  );
  const footnotes = `<w:footnote w:id="5">${p('Before tax.')}</w:footnote>`;
  expect(await linesOf(body + p('Next'), { footnotes })).toEqual([
    'Costs 40[^1]',
    '[^1]: Before tax.',
    'Boxed',
    'Next',
  ]);
});

test('the headers and footers in use are read without their page numbers', async () => {
  const section = `<w:sectPr><w:headerReference w:type="default" r:id="header1"/><w:headerReference w:type="first" r:id="header2"/>
    <w:footerReference w:type="default" r:id="footer1"/></w:sectPr>`;
  const pages = run('Page ') + field('PAGE', '1') + run(' of ') + field('NUMPAGES', '9');
  const parts = { header1: p(run('Ref 44 - ') + pages), header2: p('Unused'), footer1: p(pages) };
  expect(await linesOf(p('Lease', '<w:pStyle w:val="Title"/>') + p('Terms') + section, parts)).toEqual([
    'Lease',
    'Ref 44',
    'Terms',
  ]);
});

test('a table keeps its columns, and a merged figure is marked where it is repeated', async () => {
  const cell = (text: string, merge = '') => `<w:tc><w:tcPr>${merge}</w:tcPr>${p(text)}</w:tc>`;
  const rows = [
    cell('Depot') + cell('Item') + cell('Rate'),
    cell('North') + cell('Tape') + cell('12', '<w:vMerge w:val="restart"/>'),
    `<w:trPr><w:gridBefore w:val="1"/></w:trPr><w:sdt><w:sdtContent>${cell('Glue')}</w:sdtContent></w:sdt>${cell('', '<w:vMerge/>')}`,
    `<w:trPr><w:del/></w:trPr>${cell('South')}`,
  ];
  expect(await linesOf(`<w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join('')}</w:tbl>`)).toEqual([
    '| Depot | Item | Rate',
    '| North | Tape | 12',
    '| | Glue | ↑ 12',
  ]);
});

describe('white text', () => {
  const white = run('80', '<w:color w:val="FEFEFE"/>') + run('65');
  const shaded = (fill: string) => `<w:shd w:val="clear" w:fill="${fill}"/>`;
  const table = (cell: string, look = '') =>
    `<w:tbl><w:tblPr>${look}</w:tblPr><w:tr><w:tc><w:tcPr>${cell}</w:tcPr>${p(white)}</w:tc></w:tr></w:tbl>`;
  const floating = p('<w:r><w:drawing><wp:anchor/></w:drawing></w:r>');
  const styles = `<w:style w:styleId="Banded"><w:tblStylePr><w:tcPr>${shaded('4472C4')}</w:tcPr></w:tblStylePr></w:style>`;

  test.each([
    ['on the page', '65', p(white)],
    ['in a white cell', '65', table(shaded('FFFFFF'))],
    ['far from a floating picture', '65', floating + p('').repeat(40) + p(white)],
    ['near a floating picture', '8065', floating + p(white)],
    ['in a shaded paragraph', '8065', p(white, shaded('000080'))],
    ['in a shaded cell', '8065', table(shaded('000080'))],
    ['in a table that its style shades', '8065', table('', '<w:tblStyle w:val="Banded"/>')],
  ])('%s gives %s', async (_, text, body) => {
    expect(await linesOf(body, { styles })).toEqual([text]);
  });
});
