import { expect, test } from 'vitest';
import { Bm25 } from './bm25.js';
import { Slots } from './corpus.js';
import { relevanceOf } from './evidence.js';

/** Each list is the chunks that hold a word of the query. The reranker likes chunk 1, and chunk 0 least. */
function first(...holders: number[][]) {
  const slots = new Slots([{ number: 0, chunks: 1000, stamp: 0 }]);
  const matches = new Map(
    holders.map((chunks, i) => [
      `${i}`,
      { slots: Int32Array.from(chunks), strengths: Float32Array.from(chunks, () => 1) },
    ]),
  );
  const weights = new Map([...matches.keys()].map((term) => [term, 1]));
  const bm25 = new Bm25(weights, matches, { chunks: 1000, slots } as any);
  return relevanceOf({
    bm25,
    similar: new Map(),
    reranked: new Map([
      [0, 0],
      [1, 1],
    ]),
  }).best(1)[0];
}

test('a reranker overrules a close match of words, and not a clear one', () => {
  expect(first([0, 1], [0, 2])).toBe(1);
  expect(first([0, 1], [0], [0], [0])).toBe(0);
});
