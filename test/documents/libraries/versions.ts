import { describe, expect, test } from 'vitest';
import { Library } from '../library.js';
import { cluster, holdReading, leave, model, search } from './rig.js';

async function policies() {
  const user = await cluster.createUser();
  const library = await Library.named(user, 'HR', leave(20));
  const [first] = await library.documents();
  const files = async () =>
    (await cluster.sql('SELECT FROM files WHERE workspace_id = $1', [user.id])).length;
  return { user, library, first, files, found: () => search(user, 'days of leave') };
}

describe('a file of the same name', () => {
  test('replaces the old one, which answers until the new one is ready', async () => {
    const { library, first, files, found } = await policies();
    const hold = holdReading('25 days');
    expect(await library.upload(leave(25))).toMatchObject([{ replaces: first.file_id }]);
    await hold.reached;
    expect(await found()).toMatchObject({
      text: 'Leave\nEveryone has 20 days of leave.',
      message: expect.stringContaining('A newer version of leave.md is being read'),
    });
    hold.release();
    expect(await library.settled()).toMatchObject({ completed: 1 });
    expect([(await found()).text, await files()]).toEqual(['Leave\nEveryone has 25 days of leave.', 1]);
  });

  test('leaves the old one if it fails, and costs nothing if it is unchanged', async () => {
    const { user, library, first, files, found } = await policies();
    await library.upload({ 'leave.md': Buffer.from([0xff, 0xff]) });
    expect(await library.settled()).toMatchObject({ completed: 1, failed: 1 });
    expect(await found()).toMatchObject({
      text: expect.stringContaining('20 days'),
      message: expect.stringContaining('could not be read'),
    });

    const asked = () => model.requests.length + model.embeddingRequests.length;
    const before = asked();
    const { body } = await user.upload(`${library.path}/documents`, leave(20));
    expect(body).toEqual({ items: [first], duplicates: [first.file_id] });
    expect([await library.documents(), await files(), asked()]).toEqual([[first], 1, before]);
  });

  test('that is refused marks the old one in searches, citations and maps, until a version is accepted', async () => {
    const { user, library, files, found } = await policies();
    const refused = await user.upload(`${library.path}/documents`, {
      'leave.md': Buffer.alloc(2 ** 21, 'a'),
    });
    expect(refused).toMatchObject({ status: 413, body: { error: { code: 'too_large' } } });
    expect((await library.documents())[1]).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('MAX_DOCUMENT_MB'),
    });
    expect((await found()).result).toMatch(/^\[1\] leave.md.*may be out of date.*\nLeave\nEveryone has 20/m);
    expect((await user.ask('days of leave')).citations).toMatchObject([{ newer_version: 'failed' }]);
    expect((await user.invoke('generate_mindmap', {})).message).toContain('A newer version of leave.md');

    await library.upload(leave(25));
    expect(await library.settled()).toMatchObject({ completed: 1, failed: 0 });
    expect(JSON.stringify(await found())).not.toContain('newer');
    expect(await files()).toBe(1);
  });

  test('that has failed replaces nothing once the old one is deleted', async () => {
    const { user, library, first } = await policies();
    await library.upload({ 'leave.md': Buffer.from([0xff, 0xff]) });
    await library.settled();
    await user.delete(`${library.path}/documents/${first.file_id}`);
    expect(await library.documents()).toMatchObject([{ status: 'failed', replaces: null }]);
  });

  test('ends with the last of two, even if that is read first', async () => {
    const { library, files, found } = await policies();
    const slow = holdReading('25 days');
    await library.upload(leave(25));
    await slow.reached;
    await library.upload(leave(30));
    expect(await library.settled()).toMatchObject({ completed: 1 });
    slow.release();
    expect([(await found()).text, await files()]).toEqual(['Leave\nEveryone has 30 days of leave.', 1]);
  });

  test('in a conversation replaces only when asked to', async () => {
    const own = await Library.of(await cluster.createUser(), leave(20));
    await own.upload(leave(25));
    expect(await own.settled()).toMatchObject({ completed: 2 });
    await own.upload(leave(30), { if_exists: 'replace' });
    expect(await own.settled()).toMatchObject({ completed: 1 });
    expect((await own.query('leave')).result).toContain('30 days');
  });
});
