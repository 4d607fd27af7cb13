import { Document } from '@toolyard/contracts';
import { describe, expect, test, vi } from 'vitest';
import { Library } from '../library.js';
import { cluster, library, user } from './rig.js';

describe('ingestion', () => {
  test('tells its progress, and one bad file affects no other', async () => {
    const own = await Library.of(user);
    const socket = await user.socket();
    await socket.request({ type: 'subscribe', conversation_id: own.id });
    const accepted = await user.upload(`${own.path}/documents`, {
      'fake.pdf': 'words',
      'note.txt': 'The gate opens at six.',
    });
    expect(accepted.status).toBe(202);
    expect(accepted.body.items.map((item: unknown) => Document.parse(item).status)).toEqual([
      'pending',
      'pending',
    ]);

    await socket.waitFor(({ fraction, document }) => fraction === 1 && document.filename === 'note.txt');
    const told = socket.frames.filter((frame) => frame.document?.filename === 'note.txt');
    expect(told.map(({ document }) => document.status)).toEqual(['pending', 'processing', 'completed']);
    expect(await own.settled()).toEqual({ pending: 0, processing: 0, completed: 1, failed: 1 });
    expect((await own.documents())[0].error).toContain('wrong type');
    socket.close();
  });

  test("the queues' board shows a job, and not its file's name", async () => {
    await Library.of(user, { 'named.txt': 'The gate opens at six.' });
    await vi.waitFor(async () => {
      const { body } = await cluster.admin.get(
        '/admin/queues/api/queues?activeQueue=ingestion&status=completed',
      );
      expect(body.queues.flatMap(({ jobs }: { jobs: unknown[] }) => jobs)).not.toEqual([]);
      expect(JSON.stringify(body)).not.toContain('named.txt');
    }, 30_000);
  });

  test('uses the encoding that it is given', async () => {
    const file = { 'menu.txt': Buffer.from('The caf\xE9 opens at six.', 'latin1') };
    const read = await Library.of(user, file, { encoding: 'windows-1252' });
    expect((await read.query('cafe')).raw_data.chunks[0].content).toBe('The café opens at six.');
    expect((await (await Library.of(user, file, { encoding: 'klingon' })).documents())[0].error).toContain(
      'no encoding named klingon',
    );
  });

  test('the same file twice is one document, and under two names gives each passage once', async () => {
    const owner = await cluster.createUser();
    const note = { 'note.txt': 'The gate opens at six.' };
    const own = await Library.of(owner);
    const [[first], [second]] = await Promise.all([own.upload(note), own.upload(note)]);
    expect(second.file_id).toBe(first.file_id);
    const copy = { 'note (1).txt': note['note.txt'] };
    expect((await owner.upload(`${own.path}/documents`, copy, { copies: 'skip' })).body).toMatchObject({
      items: [{ filename: 'note.txt' }],
      duplicates: [first.file_id],
    });
    expect(await cluster.sql('SELECT FROM files WHERE workspace_id = $1', [owner.id])).toHaveLength(1);

    await own.upload({ ...copy, 'note.txt': 'The gate opens at ten.' });
    expect(await own.settled()).toMatchObject({ completed: 3 });
    expect((await own.query('gate')).raw_data.chunks).toHaveLength(2);
  });

  test('a file that failed, or comes with another encoding, is read again in place of the first', async () => {
    const file = { 'menu.txt': Buffer.from('The caf\xE9 opens.', 'latin1') };
    const own = await Library.of(user, file);
    for (const encoding of ['windows-1251', 'windows-1252']) {
      await own.upload(file, { encoding });
      expect(await own.settled()).toMatchObject({ completed: 1, failed: 0 });
    }
    expect((await own.query('opens')).raw_data.chunks).toMatchObject([{ content: 'The café opens.' }]);
  });

  test('gives the original back, as bytes that no browser would run', async () => {
    const page = '<h1>营业时间</h1><script>document.title = 1</script>';
    const own = await Library.of(user, { '营业.html': page, 'big.txt': 'x'.repeat(2 ** 20 + 1) });
    const [path, tooLarge] = (await own.documents()).map(
      ({ file_id }) => `${own.path}/documents/${file_id}/file`,
    );
    const { body, headers } = await user.get(path!);
    expect(body).toBe(page);
    expect(Object.fromEntries(headers)).toMatchObject({
      'content-type': 'application/octet-stream',
      'x-content-type-options': 'nosniff',
      'content-disposition': expect.stringMatching(/^attachment;.*%E8%90%A5%E4%B8%9A\.html$/),
    });
    expect((await user.get(tooLarge!)).status).toBe(404);
    expect((await (await cluster.createUser()).get(path!)).status).toBe(404);
    expect((await user.get(path!.replace(own.id, library.id))).status).toBe(404);
  });

  test('refuses what is past a limit, and keeps none of it', async () => {
    const owner = await cluster.createUser();
    const { path } = await Library.of(owner);
    const nine = Object.fromEntries(Array.from({ length: 9 }, (_, i) => [`${i}.txt`, 'text']));
    expect((await owner.upload(`${path}/documents`, nine)).body.error.message).toContain('MAX_DOCUMENTS');
    expect((await owner.upload(`${path}/documents`, { 'big.txt': 'x'.repeat(2 ** 20 + 1) })).status).toBe(
      413,
    );
    expect((await owner.post(`${path}/documents`, {})).status).toBe(400);
    expect(await cluster.sql('SELECT FROM files WHERE workspace_id = $1', [owner.id])).toEqual([]);

    const eight = Object.fromEntries(Object.entries(nine).slice(1));
    expect((await owner.upload(`${path}/documents`, eight)).status).toBe(202);
  });

  test('a file that is too large fails alone, and none of its bytes is kept', async () => {
    const own = await Library.of(user, {
      'big.txt': 'x'.repeat(3 * 2 ** 20),
      'full.txt': 'The gate opens at six.'.padEnd(2 ** 20),
      'over.txt': 'x'.repeat(2 ** 20 + 1),
    });
    const documents = await own.documents();
    const failed = { status: 'failed', error: expect.stringMatching(/too large.*1 MB/) };
    expect(documents).toMatchObject([{ ...failed, file_size: 3 * 2 ** 20 }, { status: 'completed' }, failed]);
    expect(await cluster.sql('SELECT FROM file_pieces WHERE file_id = $1', [documents[0].file_id])).toEqual(
      [],
    );
  });

  test('lists documents in pages, and for the model as text', async () => {
    const first = (await user.get(`${library.path}/documents?limit=2`)).body;
    const second = (await user.get(`${library.path}/documents?limit=2&cursor=${first.next_cursor}`)).body;
    expect([...first.items, ...second.items].map(({ filename }) => filename)).toEqual([
      'handbook.md',
      'annual-review.pdf',
      '供应商手册.md',
    ]);
    expect(second.next_cursor).toBeNull();
    expect((await user.get(`${library.path}/documents?cursor=x`)).status).toBe(400);

    const listed = await user.invoke('list_documents', {}, library.id);
    expect(listed).toMatchObject({
      status: 'success',
      document_count: 3,
      documents: await library.documents(),
    });
    expect(listed.result).toMatch(/^2\. annual-review\.pdf \(PDF, 3 pages, .*\): ready$/m);
  });
});
