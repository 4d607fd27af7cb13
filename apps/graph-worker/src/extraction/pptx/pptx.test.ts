import { expect, test } from 'vitest';
import { chunksOf } from '../../indexing/chunking.js';
import { read, relationships, zipped } from '../fixtures/read.js';

function deck(slides: string[], chart = '<c/>') {
  const names = slides.map((_, i) => `slide${i + 1}`);
  const list = names.map((name) => `<p:sldId id="256" r:id="${name}"/>`).join('');
  const parts = {
    'ppt/presentation.xml': `<p:presentation><p:sldIdLst>${list}</p:sldIdLst><p:sldSz cx="900" cy="600"/></p:presentation>`,
    'ppt/_rels/presentation.xml.rels': relationships(names),
    'ppt/_rels/slide1.xml.rels': relationships(['chart']),
    'ppt/chart.xml': chart,
    ...Object.fromEntries(names.map((name, i) => [`ppt/${name}.xml`, slides[i]!])),
  };
  return read('a.pptx', zipped(parts));
}

const slide = (shapes: string, attributes = '') =>
  `<p:sld ${attributes}><p:cSld><p:spTree>${shapes}</p:spTree></p:cSld></p:sld>`;
const run = (text: string, look = '') => `<a:r><a:rPr ${look}/><a:t>${text}</a:t></a:r>`;
const shape = (paragraphs: string[], { about = '', place = '' } = {}) =>
  `<p:sp><p:nvSpPr>${about}</p:nvSpPr><p:spPr>${place}</p:spPr><p:txBody>${paragraphs.map((each) => `<a:p>${each}</a:p>`).join('')}</p:txBody></p:sp>`;
const placeholder = (type: string, text: string) =>
  shape([run(text)], { about: `<p:nvPr><p:ph type="${type}"/></p:nvPr>` });

test('what the audience never sees is left out, and slides keep their numbers', async () => {
  const unseen =
    shape([run('Hidden')], { about: '<p:cNvPr hidden="1"/>' }) +
    shape([run('Parked')], { place: '<a:xfrm><a:off x="950" y="0"/><a:ext cx="100" cy="100"/></a:xfrm>' });
  const price = shape([
    run('99', 'strike="sngStrike"') + run('79 for 10', 'strike="noStrike"') + run('5', 'baseline="30000"'),
  ]);
  const footed = (title: string, shapes = '') =>
    placeholder('title', title) + shapes + placeholder('ftr', 'Ref 44');
  const { blocks } = await deck([
    slide(footed('Old'), 'show="0"'),
    slide(footed('New', unseen + price)),
    slide(footed('End')),
  ]);
  expect(blocks.map(({ text, page }) => [text, page])).toEqual([
    ['New', 2],
    ['Ref 44', 2],
    ['79 for 10⁵', 2],
    ['End', 3],
  ]);
});

test('an untitled slide stands under no heading, and its steps keep their numbers', async () => {
  const step = (text: string, type: string, level = 0) =>
    `<a:pPr lvl="${level}"><a:buAutoNum type="${type}"/></a:pPr>${run(text)}`;
  const steps = shape([
    step('Open', 'arabicPeriod'),
    step('Gently', 'alphaLcParenR', 1),
    step('Shut', 'arabicPeriod'),
  ]);
  const { blocks } = await deck([
    slide(placeholder('ctrTitle', 'Deck')),
    slide(steps),
    slide(placeholder('title', 'End')),
  ]);
  expect(chunksOf(blocks)).toMatchObject([
    { headings: ['Deck'] },
    { headings: [], body: '1. Open\na) Gently\n2. Shut' },
    { headings: ['Deck', 'End'] },
  ]);
});

test('a chart gives its values, each under its own label', async () => {
  const points = (...values: string[]) =>
    values.map((value, i) => value && `<pt idx="${i}"><v>${value}</v></pt>`).join('');
  const chart = `<c><ser><tx><v>Trips</v></tx><cat>${points('May', 'June', 'July')}</cat><val>${points('7', '', '9')}</val></ser>
    <ser><xVal><formatCode>m/d/yy</formatCode>${points('45292')}</xVal><yVal><formatCode>0%</formatCode>${points('0.07')}</yVal></ser>
    <ser><cat><lvl>${points('Q3', 'Q4', 'Q1')}</lvl><lvl>${points('2023', '', '2024')}</lvl></cat><val>${points('1', '2', '3')}</val></ser>
    <extLst><ser><tx><v>Filtered out</v></tx></ser></extLst></c>`;
  const frame =
    '<p:graphicFrame><p:nvGraphicFramePr/><a:graphic><a:graphicData><c:chart r:id="chart"/></a:graphicData></a:graphic></p:graphicFrame>';
  const { lines } = await deck([slide(placeholder('title', 'Use') + frame)], chart);
  expect(lines).toEqual([
    'Use',
    'Trips | May: 7 | July: 9',
    '2024-01-01: 7%',
    '2023 Q3: 1 | 2023 Q4: 2 | 2024 Q1: 3',
  ]);
});

test('a slide whose title is a paragraph is not filed under the one before', async () => {
  const { blocks } = await deck(
    ['Deck', 'Costs', 'Long '.repeat(50)].map((title) => slide(placeholder('title', title))),
  );
  expect(chunksOf(blocks).at(-1)).toMatchObject({ page: 3, headings: ['Deck'] });
});

test('figures stay with their labels, in whatever order their boxes were added', async () => {
  const box = (text: string, x: number, y: number) =>
    shape([run(text)], { place: `<a:xfrm><a:off x="${x}" y="${y}"/><a:ext cx="200" cy="50"/></a:xfrm>` });
  const boxes = box('Rope', 0, 200) + box('Glue', 0, 260) + box('30', 300, 262) + box('12', 300, 199);
  const { lines, headings } = await deck([slide(boxes + box('Rates', 0, 10))]);
  expect(lines).toEqual(['Rates', 'Rope | 12', 'Glue | 30']);
  expect(headings).toEqual(['Rates']);
});

test('text in the colour of what is behind it is left out', async () => {
  const fill = (colour: string) => `<a:solidFill><a:srgbClr val="${colour}"/></a:solidFill>`;
  const at = (y: number) => `<a:xfrm><a:off x="0" y="${y}"/><a:ext cx="100" cy="50"/></a:xfrm>`;
  const white = (text: string, place: string) =>
    shape([`<a:r><a:rPr>${fill('FFFFFF')}</a:rPr><a:t>${text}</a:t></a:r>`], { place });
  const shapes =
    placeholder('title', 'Prices') +
    `<p:pic><p:spPr>${at(200)}</p:spPr></p:pic>` +
    white('On the slide', at(0)) +
    white('On a band', at(100) + fill('000080')) +
    white('On a picture', at(220));
  const onWhite = slide(shapes).replace('<p:spTree>', `<p:bg><p:bgPr>${fill('FFFFFF')}</p:bgPr></p:bg>$&`);
  expect((await deck([onWhite])).lines).toEqual(['Prices', 'On a band', 'On a picture']);
});

test('a waterfall chart gives its values', async () => {
  const level = (values: string[], format = '') =>
    `<cx:f>A1:A2</cx:f><cx:lvl ${format}>${values.map((value, i) => `<cx:pt idx="${i}">${value}</cx:pt>`).join('')}</cx:lvl>`;
  const named = (name: string) => `<cx:tx><cx:txData><cx:f>B1</cx:f><cx:v>${name}</cx:v></cx:txData></cx:tx>`;
  const chart = `<cx:chartSpace><cx:chartData><cx:data id="0"><cx:strDim type="cat">${level(['2024', 'Freight'])}</cx:strDim>
    <cx:numDim type="val">${level(['0.31', '-0.04'], 'formatCode="0%"')}</cx:numDim></cx:data></cx:chartData>
    <cx:chart><cx:title>${named('Bridge')}</cx:title><cx:series layoutId="waterfall">${named('Margin')}<cx:dataId val="0"/></cx:series>
    <cx:series hidden="1">${named('Old')}<cx:dataId val="0"/></cx:series></cx:chart></cx:chartSpace>`;
  const frame = `<mc:AlternateContent><mc:Choice><p:graphicFrame><a:graphic><a:graphicData><cx:chart r:id="chart"/></a:graphicData></a:graphic></p:graphicFrame></mc:Choice></mc:AlternateContent>`;
  expect((await deck([slide(frame)], chart)).lines).toEqual(['Bridge', 'Margin | 2024: 31% | Freight: -4%']);
});
