import type { Element } from 'domhandler';
import { textContent } from 'domutils';
import { childOf, childrenOf, closest, countOf, descendants, firstDescendant } from '../common/tree.js';
import { paragraphsOf } from './drawing-text.js';
import type { Relationships } from './relationships.js';

const DAY_ZERO = Date.UTC(1899, 11, 30);
const DAY_MS = 86_400_000;
/** The first day of the year 10000. */
const MAX_DAY = 2_958_466;

/** The lines of the chart or SmartArt that a `graphicData` element stands for. */
export function graphicLines(data: Element, related: Relationships): string[] {
  const chart = childOf(data, 'chart');
  if (chart) return chartLines(related.part(chart.attribs.id));
  const diagram = childOf(data, 'relIds');
  const points = diagram ? descendants(related.part(diagram.attribs.dm), 'pt') : [];
  return points.flatMap((point) => paragraphsOf(childOf(point, 't')));
}

/** The chart's titles, then a row for each series, from the values that the chart keeps of its workbook. */
function chartLines(chart: Element | undefined): string[] {
  // A series that is filtered out of the chart is kept in an extension.
  const classic = descendants(chart, 'ser')
    .filter((series) => !closest(series, 'extLst'))
    .map((series) => {
      const held = (...names: string[]): Element[] =>
        childrenOf(series).filter(({ name }) => names.includes(name));
      return rowOf(series, held('cat', 'xVal')[0], held('val', 'yVal'));
    });
  // Waterfalls, funnels, treemaps and the other charts of Office 2016 keep their values apart from their series.
  const data = new Map(childrenOf(childOf(chart, 'chartData')).map((each) => [each.attribs.id, each]));
  const newer = descendants(chart, 'series')
    .filter((series) => childOf(series, 'dataId') && !['1', 'true'].includes(series.attribs.hidden ?? ''))
    .map((series) => {
      const own = data.get(childOf(series, 'dataId')?.attribs.val);
      const isLabels = ({ attribs }: Element): boolean => attribs.type === 'cat';
      const values = childrenOf(own, 'numDim').filter((each) => !isLabels(each));
      return rowOf(series, childrenOf(own).find(isLabels), values);
    });
  const titles = [
    ...descendants(chart, 'title').map((title) => textContent(childOf(title, 'tx', 'txData', 'v') ?? [])),
    ...descendants(chart, 'rich').flatMap((title) => paragraphsOf(title)),
  ];
  return [...titles.filter(Boolean), ...classic, ...newer];
}

function rowOf(series: Element, categories: Element | undefined, values: Element[]): string {
  const labels = categories && labelsOf(categories);
  const points = values
    .flatMap(pointsOf)
    .map(([index, value]) => `${labels?.(index) ?? index + 1}: ${value}`);
  const name = descendants(childOf(series, 'tx'), 'v').map((value) => textContent(value));
  return [...name, ...points].join(' | ');
}

/** Of several levels of labels, the innermost comes first. An outer one, such as a year, holds until the next. */
function labelsOf(data: Element): (index: number) => string | undefined {
  const [inner = data, ...outer] = descendants(data, 'lvl');
  const own = new Map(pointsOf(inner));
  const groups = outer.map(pointsOf).reverse();
  return (index) =>
    [...groups.map((points) => points.findLast(([start]) => start <= index)?.[1]), own.get(index)]
      .filter(Boolean)
      .join(' ') || undefined;
}

/** An empty cell has no point, so each carries its index. */
function pointsOf(data: Element): [index: number, value: string][] {
  const level = data.name === 'lvl' ? data : childOf(data, 'lvl');
  const pattern = level?.attribs.formatCode ?? textContent(firstDescendant(data, 'formatCode') ?? []);
  return descendants(data, 'pt').map((point) => [
    countOf(point.attribs.idx) ?? 0,
    asShown(textContent(point).trim(), point.attribs.formatCode ?? pattern),
  ]);
}

/** A date is kept as a count of days and a percentage as a fraction. Any other number keeps all its digits. */
function asShown(value: string, pattern: string): string {
  const number = Number(value);
  const codes = pattern.replace(/"[^"]*"|\[[^\]]*\]|\\.|General/gi, '');
  if (!value || !Number.isFinite(number)) return value;
  if (codes.includes('%')) return `${Number((number * 100).toPrecision(15))}%`;
  if (/[yd]/i.test(codes) && Math.abs(number) < MAX_DAY)
    return new Date(DAY_ZERO + number * DAY_MS).toISOString().slice(0, /d/i.test(codes) ? 10 : 7);
  return /^-?\d+\.\d{15,}$/.test(value) ? String(Number(number.toPrecision(15))) : value;
}
