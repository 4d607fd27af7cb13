import { expect, test } from 'vitest';
import { read, zipped } from '../fixtures/read.js';

const odt = (body: string, styles = '', manifest = '<manifest/>') =>
  read(
    'a.odt',
    zipped({
      'META-INF/manifest.xml': manifest,
      'content.xml': `<o:content><o:automatic-styles>${styles}</o:automatic-styles><o:body>${body}</o:body></o:content>`,
    }),
  );
const linesOf = async (text: string, styles?: string) =>
  (await odt(`<o:text>${text}</o:text>`, styles)).lines;

test.each([
  [
    'clauses.odt',
    ['1 Payment', '1.2 Late invoices carry interest.', '2.2 The deposit is returned within a week.'],
  ],
  ['valve-limit.odt', ['The valve opens when p=4.75 bar.']],
  [
    'lease.odt',
    [
      'Contract reference ZX-4471',
      'The cold room holds at most 10³ pallets.',
      'The parking fee is 750 euros a month.',
      '5. Clause 3 survives termination.',
    ],
  ],
])('%s, as LibreOffice saves it', async (name, lines) => {
  expect((await read(name)).lines).toEqual(expect.arrayContaining(lines));
});

test('a paragraph in a heading style is a heading', async () => {
  expect((await read('lease.odt')).headings).toEqual([
    'Warehouse Lease Agreement',
    'Parties',
    'Rent',
    'Termination',
    'Contacts',
  ]);
});

test('deleted and hidden text and comments are left out, and notes and boxes are kept', async () => {
  const styles = '<s:style s:name="H" s:family="text"><s:text-properties t:display="none"/></s:style>';
  const text = `<o:forms><f:form><f:checkbox f:id="c" f:label="Fire" f:current-state="checked"/></f:form></o:forms>
    <t:tracked-changes><t:p>Deleted</t:p></t:tracked-changes><t:section t:display="none"><t:p>Old</t:p></t:section>
    <t:p>4<t:span t:style-name="H">9</t:span>0<t:note><t:note-citation>1</t:note-citation><t:note-body><t:p>Net</t:p></t:note-body></t:note><o:annotation><t:p>Why?</t:p></o:annotation><d:control d:control="c"/></t:p>`;
  expect(await linesOf(text, styles)).toEqual(['40[^1] ☑ Fire', '[^1]: Net']);
});

test('a table keeps its columns', async () => {
  const cell = (text: string, attributes = '') =>
    `<t:table-cell ${attributes}><t:p>${text}</t:p></t:table-cell>`;
  const rows = [
    cell('North', 't:number-rows-spanned="2"') + cell('', 't:number-columns-repeated="2"') + cell('7'),
    `<t:covered-table-cell/>${cell('June', 't:number-columns-spanned="2"')}<t:covered-table-cell/>${cell('9')}`,
  ];
  const table = `<t:table>${rows.map((row) => `<t:table-row>${row}</t:table-row>`).join('')}</t:table>`;
  expect(await linesOf(table)).toEqual(['North | | | 7', 'North | June | | 9']);
});

test('a spreadsheet and a locked file are refused with their cause', async () => {
  await expect(odt('<o:spreadsheet/>')).rejects.toThrow('as a table');
  await expect(odt('', '', '<m:manifest><m:encryption-data/></m:manifest>')).rejects.toThrow('password');
});

test('text in the colour of what is behind it is left out', async () => {
  const styles = `<s:style s:family="text" s:name="W"><s:text-properties fo:color="#ffffff"/></s:style>
    <s:style s:family="paragraph" s:name="Band"><s:paragraph-properties fo:background-color="#000080"/></s:style>
    <s:style s:family="table-cell" s:name="Head"><s:table-cell-properties fo:background-color="#000080"/></s:style>`;
  const p = (text: string, style = '') =>
    `<t:p t:style-name="${style}"><t:span t:style-name="W">${text}</t:span>65</t:p>`;
  const cell = `<t:table><t:table-row><t:table-cell t:style-name="Head">${p('Cell ')}</t:table-cell></t:table-row></t:table>`;
  expect(await linesOf(p('80') + p('Band ', 'Band') + cell, styles)).toEqual(['65', 'Band 65', 'Cell 65']);
  expect(await linesOf(`<t:p><d:frame t:anchor-type="paragraph"/></t:p>${p('Cover ')}`, styles)).toEqual([
    'Cover 65',
  ]);
});
