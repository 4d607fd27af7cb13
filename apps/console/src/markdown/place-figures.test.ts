import type { Figure } from '@toolyard/client';
import { walkTokens } from 'marked';
import { expect, it } from 'vitest';
import { known, lex } from './lex.js';
import { placeFigures, spansOf, textOf } from './place-figures.js';

/** Takes a text with its figures in «», and gives each token that got one, written the same way. */
function placed(written: string): string[] {
  const source = written.replaceAll(/[«»]/g, '');
  const figures: Figure[] = Array.from(written.matchAll(/«(.*?)»/g), ({ 1: text = '', index }, before) => ({
    text,
    start: index - 2 * before,
    traced: true,
  }));
  const tokens = lex(source);
  placeFigures(tokens, source, figures);
  const found: string[] = [];
  void walkTokens(tokens, (token) => {
    const text = spansOf(token).reduceRight(
      (rest, { from, to }) => `${rest.slice(0, from)}«${rest.slice(from, to)}»${rest.slice(to)}`,
      textOf(known([token])[0]!),
    );
    if (spansOf(token).length > 0) found.push(text.trim());
  });
  return found;
}

it.each([
  ['Q5 had «5», not 5 [5].', ['Q5 had «5», not 5 [5].']],
  ['**«$1,200.50»** and *«-3%»* on «March 3, 2025»', ['«$1,200.50»', '«-3%»', 'on «March 3, 2025»']],
  ['😀 共**«1.2万»**件，**合计：**«３５»元', ['«1.2万»', '«３５»元']],
  ['«2»*«3»*«4»', ['«2»*«3»*«4»']],
  ['1. «1» a\n2. b\n   1. 1 «2»\n\n   «2» c\n\n«1»', ['«1» a', '1 «2»', '«2» c', '«1»']],
  ['- [x] «7»\n-\t7\n\t«7»', ['«7»', '«7»']],
  ['> 4 a\n> «4» b\nlazy «4»\n> - 4\n> - «4» c\n\n«4» d', ['«4» b', 'lazy «4»', '«4» c', '«4» d']],
  ['| # | 2025 |\n| - | -: |\n| 1 \\| 1 | **«1»** |\n| 2 |\n| 3 | «3» |\n\n«3» e', ['«1»', '«3»', '«3» e']],
  ['[«9» a](https://x.test/9 "9") ![9](/9.png) https://x.test/9 «9» b', ['«9» a', '«9» b']],
  ['`«12»` `a12`\n\n```x12\n12 «12»\n```\n\n    «12» c', ['«12»', '12 «12»', '«12» c']],
  ['# Top 3\r\n\r\nIt is\r\n«3» a', ['«3» a']],
  ['\\«$5» &#«8364»;«5»', ['«5» &#8364;«5»']],
  ['<div>«8»</div>', ['<div>«8»</div>']],
  ['«285». That is 285.', []],
])('finds the figures of %j', (written, expected) => {
  expect(placed(written)).toEqual(expected);
});
