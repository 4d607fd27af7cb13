import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { alone } from '../support/actor.js';
import { createStorage, type Storage } from '../support/storage.js';
import { openWorker, type Worker } from './worker.js';

// The last columns are named like the aliases of the preview's own query.
const csv = (first: number) =>
  `id,note,score,seen,n,shown\n${Array.from({ length: 30 }, (_, i) => `${first + i},note ${i},1.5,2024-03-05 14:30:00,${-i},x`).join('\n')}`;

let storage: Storage;
let worker: Worker;
let user: string;
let tableId: string;

const write = (sql: string) => worker.write(user, 'items', sql);
const objects = async (where: string) => {
  const { columns, rows } = await worker.read(user, `SELECT * FROM items WHERE ${where} ORDER BY id`);
  return rows.map((row: unknown[]) =>
    Object.fromEntries(columns.map((name: string, i: number) => [name, row[i]])),
  );
};

async function propose(sql: string) {
  const call = await worker.call(user);
  const input = { table_name: 'items', sql };
  const { preview, result } = JSON.parse(JSON.stringify(await worker.modify.preview(input, call)));
  return { preview, result, approve: () => worker.modify.run(input, { ...call, approvedPreview: preview }) };
}

beforeAll(async () => {
  storage = await createStorage();
  worker = await openWorker(storage);
});

beforeEach(async () => {
  user = await worker.createUser();
  tableId = (await worker.load(user, 'items.csv', csv(1))).id;
});

afterAll(async () => {
  await worker.close();
  await storage.drop();
});

it.each([
  [
    'another row matches',
    "DELETE FROM items WHERE note = 'note 0'",
    "UPDATE items SET note = 'note ' || (2 - id) WHERE id <= 2",
  ],
  [
    'a row beyond those shown has changed',
    'DELETE FROM items',
    "UPDATE items SET note = 'keep' WHERE id = 30",
  ],
  [
    'a value that it reads has changed',
    'INSERT INTO items (id, seen) SELECT max(id) + 1, now() FROM items',
    'UPDATE items SET id = 90 WHERE id = 30',
  ],
  ['it now fails', 'UPDATE items SET score = 60 / id', 'UPDATE items SET id = 0 WHERE id = 30'],
])('writes nothing if %s', async (_why, sql, meanwhile) => {
  const { approve } = await propose(sql);
  await write(meanwhile);
  const before = await objects('true');
  expect((await approve()).error).toBe('stale_preview');
  expect(await objects('true')).toEqual(before);
});

it('writes nothing to a table that has been replaced, or deleted and uploaded again', async () => {
  const clearing = await propose('DELETE FROM items');
  await worker.load(user, 'items.csv', csv(101));
  expect((await clearing.approve()).error).toBe('stale_preview');

  const adding = await propose('INSERT INTO items (id) VALUES (7)');
  await worker.tables.update(alone(user), tableId, { pg_table_name: 'others' });
  expect((await adding.approve()).error).toBe('stale_preview');
  await worker.load(user, 'items.csv', csv(101));
  expect((await adding.approve()).error).toBe('stale_preview');
  expect(await objects('true')).toHaveLength(30);
});

it('is not disturbed by changes to other rows', async () => {
  const { approve } = await propose('UPDATE items SET score = random(), seen = now() WHERE id <= 3');
  await write('UPDATE items SET score = random() WHERE id > 3');
  expect(await approve()).toMatchObject({ status: 'success', affected_rows: 3 });
});

it.each([
  'seen = now()',
  'seen = pg_catalog.NOW( /* 现在 */ ), note = clock_timestamp()',
  "note = '现在 now() ' || CURRENT_TIMESTAMP(3) || localtimestamp || current_time || localtime(2) || current_date",
  "seen = 'now'::timestamp, note = 'now'",
  "seen = TIMESTAMP WITH TIME ZONE 'now', note = CAST('now' AS timestamp) || ' ' || time 'now'",
  'seen = (SELECT t FROM statement_timestamp() t)',
  'score = random(), note = gen_random_uuid()',
])('writes what it showed for %s', async (assignments) => {
  const { preview, approve } = await propose(`UPDATE items SET ${assignments} WHERE id <= 10`);
  expect(await approve()).toMatchObject({ status: 'success', affected_rows: 10 });
  expect(await objects('id <= 10')).toEqual(preview.after);
});

it('deletes the rows that chance picked for the preview', async () => {
  const { preview, approve } = await propose(
    'DELETE FROM items WHERE id IN (SELECT id FROM items ORDER BY random() LIMIT 5)',
  );
  expect((await approve()).affected_rows).toBe(5);
  expect(await objects(`id IN (${preview.before.map(({ id }: any) => id).join()})`)).toEqual([]);
});

it('gives each row and each call other random values, and leaves text alone', async () => {
  const sql = "UPDATE items SET note = gen_random_uuid(), score = random(), shown = 'now()' -- now()";
  const rows = [...(await propose(sql)).preview.after, ...(await propose(sql)).preview.after];
  expect(new Set(rows.flatMap(({ note, score }) => [note, score])).size).toBe(40);
  expect(rows[0]).toMatchObject({
    note: expect.stringMatching(/^\w{8}-\w{4}-4\w{3}-8\w{3}-\w{12}$/),
    shown: 'now()',
  });
});

it("places a mistake in the model's own text", async () => {
  const sql = "UPDATE items SET note = '销售' || now() || gen_random_uuid(), score = missing";
  expect((await propose(sql)).result).toMatchObject({
    error: 'sql_error',
    position: sql.indexOf('missing') + 1,
  });
});

it('shows where a long cell changes', async () => {
  const [lead, tail] = ['文'.repeat(9000), 'z'.repeat(9000)];
  await write(`UPDATE items SET note = '${lead} pay 100 ${tail}' WHERE id = 1`);
  const { preview } = await propose("UPDATE items SET note = replace(note, '100', '900') WHERE id = 1");
  expect(preview.before[0].note).toMatch(/^…文+ pay 100 z+…$/);
  expect(preview.after[0].note).toMatch(/^…文+ pay 900 z+…$/);
  expect(preview.after[0].note).toHaveLength(2002);
});
