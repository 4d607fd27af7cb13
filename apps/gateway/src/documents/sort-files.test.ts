import { expect, it } from 'vitest';
import { sortFiles } from './sort-files.js';

/** `a1` is the file named a whose bytes are 1. */
const file = (spec: string, file_id = spec) => ({
  file_id,
  filename: spec[0]!,
  file_type: 'md',
  file_size: 1,
  encoding: null,
  sha256: spec[1]!,
});
const held = (spec: string, status: any = 'completed', replaces: string | null = null) => ({
  ...file(spec),
  status,
  replaces,
});

it.each([
  ['a new version stands by', [held('a1')], ['a2'], 'a1 new-a2>a1'],
  ['the same bytes change nothing', [held('a1')], ['a1'], 'a1'],
  [
    'a version that is being read stays, in case the last fails',
    [held('a1'), held('a2', 'pending', 'a1')],
    ['a3'],
    'a1 a2>a1 new-a3>a1',
  ],
  ['going back calls off a replacement', [held('a1'), held('a2', 'processing', 'a1')], ['a1'], 'a1'],
  ['a failed version goes', [held('a1'), held('a2', 'failed', 'a1')], ['a2'], 'a1 new-a2>a1'],
  ['nothing stands by for a failed one', [held('a1', 'failed')], ['a2'], 'new-a2'],
  ['the last of one request wins', [held('a1')], ['a2', 'a1'], 'a1'],
  [
    'one of several namesakes replaces the rest',
    [held('a1'), held('a2', 'pending'), held('a3')],
    ['a2'],
    'a1 a2>a1',
  ],
  ['a new version is never skipped as a copy', [held('a1'), held('b2')], ['a2', 'c2'], 'a1 b2 new-a2>a1'],
])('%s', (_name, before, given, after) => {
  const files = given.map((spec) => file(spec, `new-${spec}`));
  const { documents } = sortFiles(before, files, { replaces: true, skipsCopies: true });
  expect(
    documents.map(({ file_id, replaces }) => (replaces ? `${file_id}>${replaces}` : file_id)).join(' '),
  ).toBe(after);
});
