import type { Element } from 'domhandler';
import { textContent } from 'domutils';
import { Inline } from '../common/inline.js';
import { officeMathText } from '../common/math.js';
import { Counters, numeral, type Numerals } from '../common/numerals.js';
import { asShownIn, bulletOf } from '../common/symbols.js';
import { childOf, childrenOf, countOf } from '../common/tree.js';

const MAX_LEVEL = 8;
/** By the start of a scheme's name, such as alphaLcParenR. */
const SCHEMES: [RegExp, Numerals][] = [
  [/^alphaLc/, 'a'],
  [/^alphaUc/, 'A'],
  [/^romanLc/, 'i'],
  [/^romanUc/, 'I'],
  [/^circleNum/, '①'],
  [/^ea1(?:Ch|Jpn)/, '一'],
];

/** Whether a run with these properties can't be seen. */
type Hides = (look: Element | undefined) => boolean | undefined;

/**
 * The paragraphs of a shape, a table's cell or a chart's title. `listStyles` are those that it inherits its
 * numbering from, nearest first.
 */
export function paragraphsOf(
  body: Element | undefined,
  listStyles: (Element | undefined)[] = [],
  hides?: Hides,
): string[] {
  const counters = new Counters();
  const schemes: string[] = [];
  return childrenOf(body, 'p').flatMap((paragraph) => {
    const own = childOf(paragraph, 'pPr');
    const level = Math.min(Math.abs(countOf(own?.attribs.lvl) ?? 0), MAX_LEVEL);
    const inherited = [childOf(body, 'lstStyle'), ...listStyles].map((list) =>
      childOf(list, `lvl${level + 1}pPr`),
    );
    const marker = [own, ...inherited]
      .flatMap((properties) => childrenOf(properties))
      .find(({ name }) => /^bu(?:AutoNum|Char|None|Blip)$/.test(name));
    const text = textOf(paragraph, hides);
    if (!text && !childOf(paragraph, 'r')) return [];

    // Numbering runs on through deeper levels, and starts again after anything else of its own level.
    const scheme =
      marker?.name === 'buAutoNum' ? `${marker.attribs.type} ${marker.attribs.startAt ?? 1}` : '';
    if (scheme !== schemes[level]) counters.reset(level);
    schemes.splice(level, MAX_LEVEL + 1);
    schemes[level] = scheme;
    const number = counters.next(level, () => countOf(marker?.attribs.startAt) ?? 1)[level] ?? 1;
    if (!text) return [];
    if (scheme) return [`${labelOf(marker?.attribs.type ?? '', number)} ${text}`];
    const bullet = bulletOf(asShownIn(childOf(own, 'buFont')?.attribs.typeface, marker?.attribs.char ?? ''));
    return [bullet === '-' ? text : `${bullet} ${text}`];
  });
}

function labelOf(scheme: string, number: number): string {
  const text = numeral(number, SCHEMES.find(([pattern]) => pattern.test(scheme))?.[1]);
  if (scheme.endsWith('ParenBoth')) return `(${text})`;
  if (scheme.endsWith('ParenR')) return `${text})`;
  return scheme.endsWith('Period') ? `${text}.` : text;
}

function textOf(paragraph: Element, hides?: Hides): string {
  const inline = new Inline();
  for (const run of childrenOf(paragraph)) {
    if (run.name === 'br') inline.add('\n');
    else if (run.name === 'm') inline.add(childrenOf(run).map(officeMathText).join(''));
    else if (run.name === 'r' || (run.name === 'fld' && run.attribs.type !== 'slidenum'))
      addRun(inline, run, hides);
  }
  return inline.take().trim();
}

function addRun(inline: Inline, run: Element, hides?: Hides): void {
  const look = childOf(run, 'rPr');
  const { strike = 'noStrike', baseline = '0' } = look?.attribs ?? {};
  const text = textContent(childOf(run, 't') ?? []).replace(/[\uF021-\uF0FF]/g, (symbol) =>
    asShownIn(childOf(look, 'sym')?.attribs.typeface, symbol),
  );
  if (strike !== 'noStrike' || hides?.(look)) return inline.addStruck(text);
  const rise = Number.parseFloat(baseline);
  inline.add(
    asShownIn(childOf(look, 'latin')?.attribs.typeface, text),
    rise > 0 ? 'super' : rise < 0 ? 'sub' : undefined,
  );
}
