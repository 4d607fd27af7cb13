import { WorkspaceData } from '@toolyard/context';
import { isOutage } from '@toolyard/store';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { alone } from '../support/actor.js';
import { InspectTableSchemaHandler } from '../../apps/sql-worker/src/tools/inspect-table-schema.handler.js';
import { InspectTablesHandler } from '../../apps/sql-worker/src/tools/inspect-tables.handler.js';
import { createStorage, type Storage } from '../support/storage.js';
import { ENDLESS, tenantSessions, untilEndless } from './sessions.js';
import { fixture, openWorker, type Worker } from './worker.js';

let storage: Storage;
let worker: Worker;
let user: string;

beforeAll(async () => {
  storage = await createStorage();
  await storage.sql(`ALTER DATABASE ${storage.env.REDIS_PREFIX} SET DateStyle = 'German, DMY'`);
  await storage.sql(`ALTER DATABASE ${storage.env.REDIS_PREFIX} SET TimeZone = 'Asia/Shanghai'`);
  worker = await openWorker(storage, { TENANT_POOL_SIZE: '3' });
  user = await worker.createUser();
  await worker.load(user, 'sales.csv', fixture('sales.csv'));
  await worker.load(user, 'Sales 2023.csv', `id,text\n1,${'x'.repeat(6_000_000)}`);
  await worker.load(user, '销售.csv', fixture('销售.csv'));
});

afterAll(async () => {
  await worker.close();
  await storage.drop();
});

describe('execute_sql', () => {
  it.each([
    ["DATE '2024-03-05'", '2024-03-05'],
    ["TIMESTAMP '2024-03-05 14:30:00.25'", '2024-03-05T14:30:00.25'],
    ["TIMESTAMPTZ '2024-03-05 22:30+08'", '2024-03-05T14:30:00Z'],
    ["'infinity'::timestamp", 'infinity'],
    ["INTERVAL '26 hours'", '26:00:00'],
    ['-9007199254740992', '-9007199254740992'],
    ["'NaN'::numeric", 'NaN'],
    ["'-Infinity'::float8", '-Infinity'],
    [
      'ARRAY[[1.5, NULL], [2, 9007199254740993]]',
      [
        [1.5, null],
        [2, '9007199254740993'],
      ],
    ],
    [`ARRAY['a,"b"', 'NULL', NULL]`, ['a,"b"', 'NULL', null]],
    ["ARRAY[DATE '2024-03-05']", ['2024-03-05']],
    [
      `'{"id": 9007199254740993, "s": "[1e99\\"", "n": [1.5]}'::jsonb`,
      { id: '9007199254740993', s: '[1e99"', n: [1.5] },
    ],
    ["(repeat('[', 99) || repeat(']', 99))::json", '['.repeat(99) + ']'.repeat(99)],
  ])('gives %s exactly, whatever the database is set to', async (expression, value) => {
    expect((await worker.read(user, `SELECT ${expression}`)).rows).toEqual([[value]]);
  });

  it('explains an empty result with its SQL', async () => {
    const sql = 'SELECT region FROM sales WHERE false';
    expect(await worker.read(user, sql)).toMatchObject({
      status: 'success',
      message: expect.stringContaining(sql),
      columns: ['region'],
      rows: [],
    });
  });

  it("passes on PostgreSQL's hint, and the position in characters", async () => {
    expect(await worker.read(user, "SELECT '销售😀', amont FROM sales")).toMatchObject({
      error: 'sql_error',
      position: 15,
      hint: expect.stringContaining('sales.amount'),
      message: expect.stringMatching(/character 15: amont FROM.*sales\.amount/),
    });
    expect(await worker.read(user, "SELECT '销售😀' FROM FROM")).toMatchObject({
      error: 'sql_refused',
      position: 19,
    });
  });

  it("names the user's tables for an unknown one, but not for a wrong alias", async () => {
    expect(await worker.read(user, 'SELECT * FROM users')).toMatchObject({
      error: 'sql_refused',
      message: expect.stringContaining('sales, sales_2023, 销售'),
    });
    expect(await worker.read(user, 'SELECT x.amount FROM sales')).toMatchObject({ error: 'sql_error' });
  });

  it.each([
    ['control characters', 'repeat(chr(1), 4900)', 170],
    ['Chinese', "repeat('名', 4900)", 340],
    ['nested JSON', "('[' || repeat('1e99,', 2000) || '0]')::json", 356],
  ])('counts %s as the bytes of their JSON', async (_, value, rows) => {
    const result = await worker.read(user, `SELECT ${value} FROM generate_series(1, 1000)`);
    expect(result).toMatchObject({ total_rows: rows, truncated: true });
    expect(Buffer.byteLength(JSON.stringify(result.rows))).toBeLessThanOrEqual(5_000_001);
  });

  it('cuts a result at the byte budget, and refuses a single row above it', async () => {
    const cut = await worker.read(user, "SELECT repeat('x', 900000) FROM generate_series(1, 500)");
    expect(cut).toMatchObject({ status: 'success', total_rows: 5, truncated: true });
    for (const sql of ["SELECT repeat('x', 20000000)", "SELECT repeat('x', 20000000)::int"]) {
      expect(await worker.read(user, sql)).toMatchObject({
        error: 'sql_error',
        message: expect.stringContaining('5 MB'),
      });
    }
    expect((await worker.read(user, 'SELECT 1')).rows).toEqual([[1]]);
  });

  it.each([
    ['SELECT generate_series(1, 1000)', 1000, false],
    ['SELECT generate_series(1, 1001)', 1000, true],
    ["SELECT repeat('x', 2499000) FROM generate_series(1, 2)", 2, false],
    ["SELECT repeat('x', 2501000) FROM generate_series(1, 2)", 1, true],
  ])('holds %s to the limits', async (sql, total_rows, truncated) => {
    const result = await worker.read(user, sql);
    expect([result.total_rows, result.truncated]).toEqual([total_rows, truncated]);
  });

  it('cuts an endless recursion at the row cap', async () => {
    const sql = 'WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT n FROM up';
    expect(await worker.read(user, sql)).toMatchObject({ total_rows: 1000, truncated: true });
  });

  it('stops the statement on the server when the call is cancelled', async () => {
    const controller = new AbortController();
    const outcome = worker.read(user, ENDLESS, controller.signal).catch((error) => error);
    await untilEndless(storage, 1);
    controller.abort('cancelled');
    expect(await outcome).toBe('cancelled');
    await untilEndless(storage, 0);
  });

  it('throws an outage, and does not blame the statement for it', async () => {
    const outcome = worker.read(user, ENDLESS).catch((error) => error);
    await untilEndless(storage, 1);
    const superuser = new pg.Client(storage.superuserUrl);
    await superuser.connect();
    const pids = (await tenantSessions(storage)).map(({ pid }) => pid);
    await superuser.query('SELECT pg_terminate_backend(pid, 5000) FROM unnest($1::int[]) pid', [pids]);
    await superuser.end();
    expect(isOutage(await outcome)).toBe(true);
    expect((await worker.read(user, 'SELECT 1')).rows).toEqual([[1]]);
  });
});

describe('tenant connections', () => {
  it('stay within the pool size for any number of tenants', async () => {
    const users = await Promise.all(Array.from({ length: 20 }, () => worker.createUser()));
    const results = await Promise.all(users.map((id, index) => worker.read(id, `SELECT ${index}`)));
    expect(results.map(({ rows }) => rows[0][0])).toEqual([...users.keys()]);
    await vi.waitFor(async () => expect(await tenantSessions(storage)).toHaveLength(3), 20_000);
  });

  it("serve another user while one user's slow queries queue", async () => {
    const controller = new AbortController();
    const slow = Promise.allSettled(
      Array.from({ length: 6 }, () => worker.read(user, ENDLESS, controller.signal)),
    );
    await untilEndless(storage, 2);
    expect((await worker.read(await worker.createUser(), 'SELECT 1')).rows).toEqual([[1]]);
    await untilEndless(storage, 2);
    controller.abort();
    await slow;
  });
});

describe('inspecting', () => {
  const list = (userId: string, keyword?: string) =>
    new InspectTablesHandler(worker.sources, new WorkspaceData(worker.database)).run(
      { keyword },
      worker.context(userId),
    );
  const schema = (table_name: string): Promise<any> =>
    new InspectTableSchemaHandler(worker.sources, new WorkspaceData(worker.database), worker.tables).run(
      { table_name },
      worker.context(user),
    );

  it('finds tables by their description, and says what there is when none fits', async () => {
    const { id } = (await worker.tables.named(user, '销售'))!;
    await worker.tables.update(alone(user), id, { description: 'Orders in China' });
    expect((await list(user, 'china')).tables).toEqual([
      {
        pg_table_name: '销售',
        display_name: '销售',
        description: 'Orders in China',
        column_count: 7,
        row_count: 40,
      },
    ]);
    expect(await list(user, '%')).toMatchObject({
      tables: [],
      message: expect.stringContaining('sales_2023'),
    });
    expect(await list(await worker.createUser())).toMatchObject({
      tables: [],
      message: expect.stringContaining('upload'),
    });
  });

  it('shows columns and three rows, with huge cells cut', async () => {
    const { table, sample_rows } = await schema('SALES');
    expect(table.columns[1]).toEqual({
      name: 'order_date',
      type: 'date',
      nullable: true,
      comment: 'order_date',
    });
    expect(sample_rows.map((row: any[]) => row[0])).toEqual([1001, 1002, 1003]);
    expect((await schema('Sales 2023')).sample_rows).toEqual([[1, `${'x'.repeat(2000)}…`]]);
  });

  it('offers candidates when several tables fit, and the tables when none does', async () => {
    expect(await schema('sale')).toMatchObject({
      status: 'info',
      candidates: [{ pg_table_name: 'sales' }, { pg_table_name: 'sales_2023' }],
    });
    expect(await schema('payroll')).toMatchObject({
      error: 'table_not_found',
      message: expect.stringContaining('销售'),
    });
  });
});
