import { afterAll, beforeAll, expect, test } from 'vitest';
import { jpeg, note, pdfOf, scribble, sheet, typed } from '../../apps/graph-worker/src/ocr/fixtures/scans.js';
import type { Caller } from '../support/caller.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { Hold, inOrder, ScriptedModel } from '../support/scripted-model.js';
import { Library } from './library.js';

const NOTE = { 'note.md': '# Cooling\n\nIngrid Sollen replaced the heat pump.' };
const REPLY = JSON.stringify({
  entities: [{ name: 'heat pump', type: 'product', description: 'It cools.' }],
  relationships: [],
});

let cluster: Cluster;
let model: ScriptedModel;
let user: Caller;

beforeAll(async () => {
  model = await ScriptedModel.start(() => REPLY);
  cluster = await startCluster({
    processes: [['gateway', 'orchestrator'], ['graph-worker']],
    env: { RATE_LIMITS: 'off' },
  });
  user = await cluster.createUser();
});
afterAll(() => Promise.all([cluster.stop(), model.stop()]));

const found = async (library: Library, query: string) =>
  (await library.query(query, 'naive')).raw_data?.chunks.map(({ content }: any) => content) ?? [];
const refreshed = (fileId: string, msg = 'document refreshed') =>
  cluster.process('graph-worker').waitForLog({ msg, file_id: fileId }, { timeoutMs: 100_000 });

test('a scan is read a page at a time, across a crash, while text is searched', async () => {
  const library = await Library.of(user);
  const socket = await user.socket();
  await socket.request({ type: 'subscribe', conversation_id: library.id });
  const smudged = sheet(200, 70, (pen) => {
    pen.fillText('Hire of the crane', 15, 30);
    pen.fillText('Hire of the barge', 15, 45);
    pen.fillText('310', 140, 45);
    pen.drawImage(scribble(), 55, 55, 140, 45, 135, 22, 30, 9);
  });
  const scan = pdfOf(
    typed('The survey was made in May.'),
    jpeg(note(['The eastern hinge is cracked.'])),
    jpeg(scribble()),
    jpeg(smudged),
  );
  const [{ file_id }] = await library.upload({ 'survey.pdf': scan });
  await socket.waitFor(({ document }) => document?.ocr_pages_done === 1, { timeoutMs: 100_000 });
  await cluster.process('graph-worker').kill();
  const written = () =>
    cluster.sql('SELECT xmin::text FROM scanned_pages WHERE file_id = $1 AND page = 2', [file_id]);
  const before = await written();

  // The scan waits for as long as the dead worker's lease lasts.
  await cluster.sql("UPDATE work SET lease_until = now() + interval '1 hour'");
  await cluster.process('graph-worker').start();
  expect(await found(await Library.of(user, NOTE), 'heat pump')).toHaveLength(1);
  expect(await found(library, 'survey')).toEqual(['The survey was made in May.']);
  await cluster.sql("UPDATE work SET lease_until = now() WHERE kind = 'ocr'");

  await library.settled();
  expect(await written()).toEqual(before);
  const warning =
    'The picture on page 3 could not be read, so any text in it is missing. Page 4 was hard to read: check its figures and names against the original.';
  expect(await library.documents()).toMatchObject([
    { status: 'completed', ocr_pages: 3, ocr_pages_done: 3, warning },
  ]);
  const fractions = socket.frames.flatMap(({ fraction }) => fraction ?? []);
  expect(fractions).toEqual(expect.arrayContaining([0.25, 0.5, 0.75]));
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));

  const hinge = await library.query('What is wrong with the hinge?');
  expect(hinge.raw_data.chunks[0]).toMatchObject({ page: 2, content: 'The eastern hinge is cracked.' });
  expect(hinge.message).toContain(`survey.pdf: ${warning}`);
  expect((await library.query('crane')).result).toContain('page 4, a scan that was hard to read');
  expect((await user.invoke('list_documents', {}, library.id)).result).toContain(`ready: ${warning}`);
  socket.close();
}, 180_000);

test('stored documents are read again, and answer from their old index meanwhile', async () => {
  await cluster.sql('DELETE FROM conversations');
  const worker = cluster.process('graph-worker');
  await worker.restart({ OCR: 'off' });
  const photo = note(['The gate opens at six.']).toBuffer('image/png');
  const library = await Library.of(user, {
    ...NOTE,
    'kept.txt': 'The canteen closes at two.',
    'gate.png': photo,
  });
  const [older, kept, gate] = await library.documents();
  expect(gate).toMatchObject({ status: 'failed', error: expect.stringContaining('OCR is off') });
  await cluster.sql('UPDATE documents SET reader_version = 0, last_tried = NULL WHERE file_id = ANY($1)', [
    [older.file_id, kept.file_id],
  ]);
  await cluster.sql("UPDATE chunks SET body = replace(body, 'replaced', 'misread')");
  await cluster.sql("UPDATE documents SET encoding = 'klingon' WHERE file_id = $1", [kept.file_id]);
  const cited = await user.ask('What about the heat pump?', { conversation_id: library.id });

  const hold = new Hold();
  model.script = inOrder({ text: [hold, REPLY] }, REPLY);
  model.embed = (texts) => texts.map((text) => (/heat pump|refrigeration/.test(text) ? [1, 0] : [0, 1]));
  await worker.restart({ ...model.env, EMBEDDING_MODEL: 'embedder' });
  await hold.reached;
  expect(await found(library, 'Ingrid')).toContain('Cooling\nIngrid Sollen misread the heat pump.');
  expect((await library.documents())[0]).toEqual(older);
  expect(await cluster.sql("SELECT FROM work WHERE kind IN ('refresh', 'ocr')")).toHaveLength(1);
  hold.release();

  await Promise.all([
    refreshed(older.file_id),
    refreshed(kept.file_id, 'document not refreshed'),
    refreshed(gate.file_id),
  ]);
  expect(await found(library, 'refrigeration')).toEqual(['Cooling\nIngrid Sollen replaced the heat pump.']);
  expect((await library.graph('?entity=heat pump')).entities[0].entity_type).toBe('product');
  expect(await found(library, 'canteen')).toContain('The canteen closes at two.');
  expect(await found(library, 'gate')).toContain('The gate opens at six.');
  expect(await library.documents()).toMatchObject([
    { status: 'completed', warning: null },
    { status: 'completed', warning: expect.stringMatching(/keeps its earlier reading.*klingon/) },
    { status: 'completed', error: null, ocr_pages_done: 1 },
  ]);
  expect((await user.get(`/api/turns/${cited.id}`)).body.citations[0].content).toContain('misread');

  // What a model found outlasts the model.
  await cluster.sql('UPDATE documents SET reader_version = 0 WHERE file_id = $1', [older.file_id]);
  await worker.restart();
  await refreshed(older.file_id);
  expect((await library.graph('?entity=heat pump')).entities[0].entity_type).toBe('product');
}, 180_000);
