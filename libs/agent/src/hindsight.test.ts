import { expect, it } from 'vitest';
import { withoutDeletedDocuments, withUndoNotices } from './hindsight.js';

const reply = (text, ...calls) => ({ text, reasoning: `about ${text}`, providerData: { text }, calls });
const call = (result, sourceDeletedAt?) => ({ id: '', name: 'tool', arguments: {}, result, sourceDeletedAt });
const turn = (startedAt, ...rounds) => ({ query: 'q', startedAt, rounds });

it('withholds what came of a deleted document, and nothing else', () => {
  const shown = withoutDeletedDocuments([
    turn(1, reply('kept-1')),
    turn(
      2,
      reply('kept-2', call('secret', 10), call('kept-3')),
      reply('secret', call('kept-4')),
      reply('secret'),
    ),
    turn(3, reply('secret', call('kept-5'), call('kept-6')), reply('secret')),
    turn(4, reply('secret')),
    turn(11, reply('kept-7')),
  ]);
  const text = JSON.stringify(shown);
  expect(text).not.toContain('secret');
  expect(new Set(text.match(/kept-\d/g)).size).toBe(7);
});

it('tells of an undo once, at its place in time', () => {
  const undone = [
    { sql: 'DELETE FROM a', undoneAt: 15 },
    { sql: 'DELETE FROM b', undoneAt: 35 },
  ];
  const notices = withUndoNotices([turn(10), turn(20), turn(25), turn(30)], undone).map(({ notice }) =>
    notice?.match(/FROM \w/g),
  );
  expect(notices).toEqual([undefined, ['FROM a'], undefined, ['FROM b']]);
});
