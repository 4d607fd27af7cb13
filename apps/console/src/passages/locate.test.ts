import { expect, it } from 'vitest';
import { locate } from './locate.js';

it('finds a sentence across lines, hyphens and ligatures, unless the page has it twice', () => {
  const pieces = ['It ended. The ﬁlter could over-', 'heat. See above.', 'See above.'];
  const spans = locate(pieces, ['The filter could overheat.', 'See above.', 'Not there.']);
  expect(spans.map(({ piece, start, end }) => pieces[piece]!.slice(start, end))).toEqual([
    'The ﬁlter could over',
    'heat',
  ]);
});
