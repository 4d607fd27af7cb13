import { Profiler } from '@toolyard/tables';
import { Postponed } from '@toolyard/work';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { createStorage, type Storage } from '../support/storage.js';
import { itHintsAtMistakes, SHOP } from './hints/cases.js';
import { openWorker, type Worker } from './worker.js';

let storage: Storage;
let worker: Worker;
let user: string;

beforeAll(async () => {
  storage = await createStorage();
  worker = await openWorker(storage, { SQL_HINTS_TIMEOUT_MS: '60000' });
  user = await worker.createUser();
  const visits = 'id,channel\n1,Web\n2,WEB\n3,Web\n4,Shop';
  for (const [name, csv] of Object.entries({ ...SHOP, visits })) await worker.load(user, `${name}.csv`, csv);
  await storage.sql('UPDATE table_profiles SET due_at = now()');
  const profiler = new Profiler(worker.database);
  while (await profiler.refreshNext());
});

afterEach(() => void vi.restoreAllMocks());

afterAll(async () => {
  await worker.close();
  await storage.drop();
});

const run = (sql: string) => worker.read(user, sql);

describe('hints on uploaded tables', () => {
  itHintsAtMistakes('PostgreSQL', run);

  it('names the other spellings of a value, which a filter leaves out', async () => {
    expect(await run("SELECT count(*) FROM visits WHERE channel = 'Web'")).toMatchObject({
      rows: [[2]],
      message: expect.stringContaining('may be wrong'),
      hints: [expect.stringContaining("also holds 'WEB'")],
    });
    expect((await run("SELECT count(*) FROM visits WHERE lower(channel) = 'web'")).hints).toEqual([]);
  });

  it.each([
    'SELECT status, sum(total) FROM orders GROUP BY 1',
    "SELECT count(*) FROM orders WHERE status IN ('PAID', 'ON HOLD') AND placed >= '2024-03-02'",
    "SELECT sum(credit) FROM customers WHERE name ILIKE '%hopper%'",
    'SELECT region, sum(total) FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY 1',
    'SELECT sum(quantity) / count(*) FROM items',
  ])('runs no other query to check %s', async (sql) => {
    const query = vi.spyOn(worker.reader, 'query');
    expect((await run(sql)).hints).toEqual([]);
    expect(query).toHaveBeenCalledOnce();
  });

  it('gives the result when its checks fail', async () => {
    const query = worker.reader.query.bind(worker.reader);
    vi.spyOn(worker.reader, 'query').mockImplementationOnce(query).mockRejectedValue(new Error('Lost.'));
    expect(await run('SELECT sum(total) FROM orders JOIN items ON order_id = id')).toMatchObject({
      rows: [[102.5]],
      hints: [],
    });
  });

  it('still hints when there is no connection free for its checks', async () => {
    const query = worker.reader.query.bind(worker.reader);
    vi.spyOn(worker.reader, 'query')
      .mockImplementationOnce(query)
      .mockRejectedValue(new Postponed('Busy.', 1));
    expect((await run('SELECT max(quantity) / 2 FROM items')).hints).toEqual([
      expect.stringContaining('divides'),
    ]);
  });

  it.each([
    [
      "SELECT count(*) FROM orders WHERE status = 'cancelled'",
      "known values of orders.status. Nearest: 'CANCELLED'",
    ],
    ['SELECT sum(total) FROM orders JOIN items ON order_id = id', 'once for each of its rows in items'],
    ['SELECT max(quantity) / 2 FROM items', 'divides one integer'],
  ])('cancels a slow check, and goes by the profiles, for %s', async (sql, hint) => {
    const hasty = await openWorker(storage, { SQL_HINTS_TIMEOUT_MS: '1' });
    const query = hasty.reader.query.bind(hasty.reader);
    const spy = vi.spyOn(hasty.reader, 'query').mockImplementationOnce(query);
    spy.mockImplementation(() => new Promise(() => {}));
    const result = await hasty.read(user, sql).finally(() => hasty.close());
    expect(result.hints).toEqual([expect.stringContaining(hint)]);
    expect(spy.mock.calls.map(([{ signal }]) => signal.aborted)).toEqual([false, true]);
  });
});
