import { expect, test } from 'vitest';
import { recorded, releases } from './releases.js';
import { reachableSurface } from './surface.js';

test.each(releases())('nothing that %s made public has gone', (release) => {
  const current = reachableSurface();
  const released = recorded(release, 'surface.txt').trimEnd().split('\n');
  expect(released.filter((name) => !current.has(name))).toEqual([]);
});
