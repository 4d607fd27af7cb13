import { expect, test } from 'vitest';
import { Library } from '../library.js';
import { cluster, user } from './rig.js';

test('a worker that is killed halfway through a document leaves no duplicates', async () => {
  const sections = Array.from({ length: 2000 }, (_, i) => `# Unit ${i}\n\nIt is kept by Ines Varga.\n\n`);
  const own = await Library.of(user);
  const socket = await user.socket();
  await socket.request({ type: 'subscribe', conversation_id: own.id });
  await own.upload({ 'units.md': sections.join('') });
  await socket.waitFor((frame: any) => frame.fraction > 0);
  await cluster.process('graph-worker').kill();
  expect((await own.documents())[0].status).toBe('processing');

  await cluster.addProcess(['graph-worker']);
  expect(await own.settled()).toMatchObject({ completed: 1 });
  const { entities, metadata } = (await own.query('Ines Varga', 'local')).raw_data;
  expect([entities[0].mentions, metadata.searched_chunks]).toEqual([2000, 2000]);
  socket.close();
});
