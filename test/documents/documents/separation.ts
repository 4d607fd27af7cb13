import { describe, expect, test } from 'vitest';
import { Library } from '../library.js';
import { cluster, HANDBOOK, library, REVIEW, user } from './rig.js';

const MODES = ['naive', 'local', 'global', 'mix'];

const withoutIdsOrTimes = (value: unknown) =>
  JSON.stringify(value).replace(/[\da-f]{8}-[\da-f-]{27}|\d{4}-\d\d-\d\d[T\d:.Z]*/g, '…');

async function rowsOf(conversationId: string) {
  const tables = ['documents', 'postings', 'mentions', 'relations'];
  const counts = tables.map(
    (table) => `(SELECT count(*)::int FROM ${table} WHERE library_id = $1) AS ${table}`,
  );
  return (await cluster.sql(`SELECT ${counts.join()}`, [conversationId]))[0];
}

describe('separation', () => {
  const answers = async (own: Library) => {
    const questions = ['Who supplies motors for the Heron Desk?', 'flood at Gannet Quay', 'Summarise'];
    const results = questions.flatMap((question) => MODES.map((mode) => own.query(question, mode)));
    return withoutIdsOrTimes([await Promise.all(results), await own.graph('?limit=1000')]);
  };

  test('adding A and B and deleting B answers exactly as adding A alone', async () => {
    const alone = await Library.of(user, HANDBOOK);
    const both = await Library.of(user, { ...REVIEW, ...HANDBOOK });
    expect(await answers(both)).not.toBe(await answers(alone));

    const [review] = await both.documents();
    expect((await user.delete(`${both.path}/documents/${review.file_id}`)).status).toBe(204);
    expect(await answers(both)).toBe(await answers(alone));
    expect(await rowsOf(both.id)).toEqual(await rowsOf(alone.id));
    expect(await cluster.sql('SELECT FROM files WHERE id = $1', [review.file_id])).toEqual([]);
  });

  test('a document that is deleted while it is being read leaves nothing in the cached graph', async () => {
    const both = await Library.of(user, { ...REVIEW, ...HANDBOOK });
    const [{ file_id }] = await both.documents();
    await cluster.sql("UPDATE documents SET status = 'processing', revision = 0 WHERE file_id = $1", [
      file_id,
    ]);
    await answers(both);
    await user.delete(`${both.path}/documents/${file_id}`);
    expect(await answers(both)).toBe(await answers(await Library.of(user, HANDBOOK)));
  });

  test("no query returns another conversation's text", async () => {
    const other = await Library.of(user, { 'own.md': '# Heron Desk\n\nSold at Gannet Quay.' });
    const text = await answers(other);
    expect(text).toContain('Sold at Gannet Quay');
    expect(text).not.toMatch(/handbook|annual-review|Norvik|Alderwick/);
  });

  test("another user's documents answer as if they did not exist", async () => {
    const stranger = await cluster.createUser();
    const own = await Library.of(stranger);
    const [{ file_id }] = await library.documents();
    const replies = await Promise.all([
      stranger.get(`${library.path}/documents`),
      stranger.get(`${library.path}/graph`),
      stranger.upload(`${library.path}/documents`, HANDBOOK),
      stranger.delete(`${library.path}/documents/${file_id}`),
      stranger.delete(`${own.path}/documents/${file_id}`),
      stranger.post(`${own.path}/documents`, { file_ids: [file_id] }),
      stranger.post(`${own.path}/documents`, { file_ids: ['no-such-id'] }),
    ]);
    expect(replies.map(({ status }) => status)).toEqual(replies.map(() => 404));
  });

  test('an attached file outlives its first conversation, and goes with its last', async () => {
    const [first, second] = [await Library.of(user, HANDBOOK), await Library.of(user)];
    const [{ file_id }] = await first.documents();
    const attach = () => user.post(`${second.path}/documents`, { file_ids: [file_id, file_id] });
    expect(await attach()).toMatchObject({
      status: 202,
      body: { items: [{ file_id, filename: 'handbook.md' }] },
    });
    await attach();
    await user.delete(first.path);
    expect(await second.settled()).toMatchObject({ completed: 1 });
    expect((await second.query('refund')).raw_data.chunks[0].file_id).toBe(file_id);

    await user.delete(second.path);
    expect(await rowsOf(second.id)).toEqual({ documents: 0, postings: 0, mentions: 0, relations: 0 });
    expect(await cluster.sql('SELECT FROM file_pieces WHERE file_id = $1', [file_id])).toEqual([]);
  });
});
