import { expect, test } from 'vitest';
import { highest } from './scores.js';
import { dot, estimator, sketchOf } from './vector-sketch.js';

test.each([0, 5])(
  'a sketch keeps the nearest vectors on a shortlist, when all share a part of %i',
  (shared) => {
    let seed = 1;
    const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647 - 0.5;
    const vector = () => {
      const values = Float32Array.from({ length: 250 }, () => shared + random());
      const length = Math.hypot(...values);
      return values.map((value) => value / length);
    };
    const rows = Array.from({ length: 1000 }, (_, id) => ({ id, vector: vector() }));
    const query = vector();
    const pages = [rows.slice(0, 990), rows.slice(990)];
    const estimated = pages.flatMap((page) => [...estimator(query)(sketchOf(page, 250))]);
    const nearest = highest(
      rows.map((row) => dot(row.vector, query)),
      5,
    );
    expect(nearest).toHaveLength(5);
    expect(highest(estimated, 100)).toEqual(expect.arrayContaining(nearest));
  },
);
