import { readFileSync } from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';
import pg from 'pg';
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import type { Caller } from '../support/caller.js';
import { type Cluster, startCluster } from '../support/cluster.js';

const FIXTURES = new URL('../../apps/sql-worker/src/table-files/fixtures/', import.meta.url);
const fixture = (name) => readFileSync(new URL(name, FIXTURES));

let cluster: Cluster;
let user: Caller;

beforeAll(async () => {
  const env = { MAX_TABLE_FILE_MB: '6', MAX_EXPORT_MB: '14', RATE_LIMITS: 'off' };
  cluster = await startCluster({ processes: [['gateway', 'orchestrator'], ['sql-worker']], env });
});
beforeEach(async () => {
  user = await cluster.createUser();
});
afterAll(() => cluster?.stop());

const upload = (content, fields?, filename = 'stock.csv') =>
  user.upload('/api/tables', { [filename]: content }, fields);
const rowsOf = async (table) => (await user.get(`/api/tables/${table.id}/rows?limit=1000`)).body.rows;
const shapeOf = (table) => table.columns.map(({ name, type }) => ({ name, type }));
const listed = async () => (await user.get('/api/tables')).body.items;
const refusal = (status, code, message = /./) => ({
  status,
  body: { error: { code, message: expect.stringMatching(message) } },
});
const until = (check) => vi.waitFor(check, { timeout: 40_000, interval: 20 });

describe('importing', () => {
  it('stores each sample as it was read, or nothing', async () => {
    const expected: Record<string, any> = JSON.parse(fixture('expected.json').toString());

    for (const [filename, { encoding, refused, tables }] of Object.entries(expected)) {
      const { status, body } = await upload(fixture(filename), encoding && { encoding }, filename);
      expect(status, filename).toBe(refused ? 422 : 201);
      for (const [index, table] of (body.items ?? []).entries()) {
        const stored = {
          columns: shapeOf(table),
          row_count: table.row_count,
          first_row: (await rowsOf(table))[0],
        };
        expect(stored, filename).toEqual(tables[index]);
      }
    }
    expect(await listed()).toHaveLength(Object.values(expected).flatMap(({ tables = [] }) => tables).length);
    await until(async () => expect(await cluster.sql('SELECT FROM files')).toEqual([]));
  });

  it('takes names and settings from the form, and keeps each header as a comment', async () => {
    const fields = { description: '每月', is_writable: 'false', date_order: 'dmy', name: '' };
    const table = await user.importTable('销售 2024.csv', 'Sold On\n05/03/2024', fields);
    expect(table).toMatchObject({
      pg_table_name: '销售_2024',
      display_name: '销售 2024',
      description: '每月',
      is_writable: false,
      columns: [{ name: 'sold_on', type: 'date', nullable: true, comment: 'Sold On' }],
    });
    expect(await rowsOf(table)).toEqual([['2024-03-05']]);
  });

  it('takes a file of MAX_TABLE_FILE_MB, and not a byte more', async () => {
    const file = (bytes) => 'a\n1'.padEnd(bytes);
    expect((await upload(file(6 * 2 ** 20))).status).toBe(201);
    expect(await upload(file(6 * 2 ** 20 + 1))).toMatchObject(refusal(413, 'too_large', /MAX_TABLE_FILE_MB/));
  });

  it('names the cause of a refusal', async () => {
    expect(await upload(fixture('gb18030.csv'))).toMatchObject(refusal(422, 'encoding_required'));
    expect(await upload('a\n1', { if_exists: 'merge' })).toMatchObject(
      refusal(400, 'invalid_request', /if_exists/),
    );
    expect((await user.upload('/api/tables', {}, { name: 'a' })).status).toBe(400);
    const wide = Array.from({ length: 1500 }, (_, index) => index);
    expect(await upload(`c${wide.join(',c')}\n${wide.join()}`)).toMatchObject(
      refusal(422, 'rows_refused', /too big/),
    );
    expect(await listed()).toEqual([]);
    await until(async () => expect(await cluster.sql('SELECT FROM files')).toEqual([]));
  });
});

describe('if_exists', () => {
  it('refuses by default, and renames on request', async () => {
    await upload('a\n1');
    expect(await upload('a\n2')).toMatchObject(refusal(409, 'table_exists', /if_exists/));
    const renamed = await Promise.all(
      [1, 2].map(() => user.importTable('stock.csv', 'a\n2', { if_exists: 'rename' })),
    );
    expect(new Set(renamed.map((table) => table.pg_table_name))).toEqual(new Set(['stock_2', 'stock_3']));
  });

  it('replaces the rows and columns, and keeps the id and descriptions', async () => {
    const { id } = await user.importTable('stock.csv', 'item,qty,bin\npen,1,A', { description: 'On hand' });
    await user.patch(`/api/tables/${id}`, { columns: [{ name: 'qty', comment: 'In boxes' }] });
    const { body } = await upload('item,qty\nink,2.5\nnib,3', { if_exists: 'replace' });
    expect(body.items).toMatchObject([
      { id, description: 'On hand', row_count: 2, columns: [{}, { type: 'numeric', comment: 'In boxes' }] },
    ]);
    expect(body.warnings).toEqual([
      expect.stringMatching(/"qty".*now numeric/),
      expect.stringMatching(/"bin"/),
    ]);
  });

  it("appends by column name, in the table's types", async () => {
    const table = await user.importTable('stock.csv', 'sku,qty,bin\nA1,1.5,x');
    const { body } = await upload('QTY;SKU\n2,5;1,000', { if_exists: 'append', name: 'Stock' }, 'june.csv');
    expect(body).toEqual({
      items: [{ ...table, row_count: 2, rows_added: 1 }],
      warnings: [expect.stringContaining('"bin"')],
    });
    expect((await rowsOf(table))[1]).toEqual(['1,000', 2.5, null]);

    const misfit = await upload('sku,qty,colour\nB,1,red\nC,many,blue', { if_exists: 'append' });
    expect(misfit).toMatchObject(refusal(422, 'columns_mismatch', /"qty".*line 3.*"many".*"colour"/));
    expect(await rowsOf(table)).toHaveLength(2);
  });

  it('imports no sheet if one is refused', async () => {
    const [first] = (await upload(fixture('multi-sheet.xlsx'), {}, 'hr.xlsx')).body.items;
    await user.delete(`/api/tables/${first.id}`);
    expect((await upload(fixture('multi-sheet.xlsx'), {}, 'hr.xlsx')).status).toBe(409);
    expect(await listed()).toHaveLength(1);
  });
});

describe('a table', () => {
  it('is renamed, described, locked and deleted by its owner alone', async () => {
    const table = await user.importTable('stock.csv', 'a\n1\n2');
    const path = `/api/tables/${table.id}`;
    const other = await cluster.createUser();
    const attempts = [other.get(path), other.get(`${path}/rows`), other.get(`${path}/export`)];
    for (const { status } of await Promise.all([...attempts, other.patch(path, {}), other.delete(path)])) {
      expect(status).toBe(404);
    }

    const edit = { display_name: 'Orders', description: 'Open ones', is_writable: false };
    const edited = { ...table, ...edit, pg_table_name: 'order_' };
    expect((await user.patch(path, { ...edit, pg_table_name: 'Order' })).body).toEqual(edited);
    expect((await user.get(path)).body).toEqual(edited);
    expect((await user.get(`${path}/rows?limit=1`)).body).toEqual({ columns: ['a'], rows: [[1]] });
    expect((await user.delete(path)).status).toBe(204);
    expect((await user.get(path)).status).toBe(404);
  });

  it.each(['csv', 'xlsx'])(
    'comes back the same from its %s export, with no formula in it',
    async (format) => {
      const table = await user.importTable(
        '备注.csv',
        [
          'Order,note,zip,price,day,at,paid',
          '-1,=1+1,007,0.125,2024-02-29,2024-03-05 14:30:59,yes',
          `2,"a ""b"", <c> & _x0041_\n\\N\u0007𠮷",,-1234567.5,1850-01-01,2024-03-05 00:00:00.25,no`,
          "3,''@x,+44,,,,",
        ].join('\n'),
      );
      const response = await user.fetch('GET', `/api/tables/${table.id}/export?format=${format}`);
      expect(response.headers.get('content-disposition')).toContain(encodeURIComponent(`备注.${format}`));
      const bytes = new Uint8Array(await response.arrayBuffer());
      if (format === 'csv') expect(strFromU8(bytes)).toContain("\n-1,'=1+1,");
      else expect(strFromU8(unzipSync(bytes)['xl/worksheets/sheet1.xml']!)).toContain('>=1+1</t></is>');

      const copy = await user.importTable(`copy.${format}`, bytes, { name: 'copy' });
      expect(shapeOf(copy)).toEqual(shapeOf(table));
      expect(await rowsOf(copy)).toEqual(await rowsOf(table));
    },
  );

  it('is let go when its downloads are abandoned', async () => {
    const { id } = await user.importTable(
      'big.csv',
      `a,b\n${'1,some text to fill the row\n'.repeat(50_000)}`,
    );
    const abandon = async (format) => {
      await (await user.fetch('GET', `/api/tables/${id}/export?format=${format}`)).body!.cancel();
    };
    await Promise.all(['csv', 'xlsx', 'csv', 'xlsx'].map(abandon));
    expect((await user.delete(`/api/tables/${id}`)).status).toBe(204);
    expect(cluster.logs.filter(({ level }) => level === 'error')).toEqual([]);
  });

  it('is replaced while a download waits for its reader, who still gets the old rows', async () => {
    // More than the sockets between PostgreSQL and the reader hold.
    const table = await user.importTable('big.csv', 'a\nx');
    await cluster.sql(
      `INSERT INTO tenant_${user.id.replaceAll('-', '')}.big SELECT repeat('x', 100000) FROM generate_series(1, 500)`,
    );
    const download = await user.fetch('GET', `/api/tables/${table.id}/export`);
    expect((await upload('b\n1', { if_exists: 'replace' }, 'big.csv')).status).toBe(201);
    expect((await download.text()).trim().split('\n')).toHaveLength(502);
  }, 40_000);

  it('has text quoted wherever a spreadsheet may split it', async () => {
    const { id } = await user.importTable('notes.csv', 'n,note\n1,"a;=1+1"\n2,"b;=SUM(A1);"');
    expect((await user.get(`/api/tables/${id}/export`)).body).toContain(`1,"a;=1+1"\n2,"b;'=SUM(A1);"\n`);
  });

  it('is not exported under the name that Excel keeps for itself', async () => {
    const { id } = await user.importTable('History.csv', 'a\n1');
    const download = await user.fetch('GET', `/api/tables/${id}/export?format=xlsx`);
    const parts = unzipSync(new Uint8Array(await download.arrayBuffer()));
    expect(strFromU8(parts['xl/workbook.xml']!)).toContain('name="history_"');
  });

  it('is not exported as a sheet that Excel would cut short', async () => {
    const { id } = await user.importTable('long.csv', `a\n${'x'.repeat(32_768)}`);
    expect(await user.get(`/api/tables/${id}/export?format=xlsx`)).toMatchObject(
      refusal(422, 'too_large_for_xlsx'),
    );
  });
});

describe("a query's whole result", () => {
  const run = async (sql: string, caller = user) => {
    const { body } = await caller.post('/api/tools/execute_sql/invoke', { arguments: { sql } });
    return { ...body.result, path: `/api/calls/${body.call_id}/export` };
  };
  const sheetOf = async (path: string) => {
    const download = await user.fetch('GET', `${path}?format=xlsx`);
    return strFromU8(unzipSync(new Uint8Array(await download.arrayBuffer()))['xl/worksheets/sheet1.xml']!);
  };

  it('has every row in order, past those that the call gave, and leaves nothing stored', async () => {
    const { path, truncated } = await run(
      "SELECT n, 'row ' || n AS label FROM generate_series(30000, 1, -1) n",
    );
    expect(truncated).toBe(true);
    const download = await user.get(path);
    expect(download.headers.get('content-disposition')).toContain('result.csv');
    const lines = Array.from({ length: 30_000 }, (_, index) => `${30_000 - index},row ${30_000 - index}\n`);
    expect(download.body).toBe(`n,"label"\n${lines.join('')}`);
    expect((await sheetOf(path)).match(/<row /g)).toHaveLength(30_001);
    const left = 'SELECT id FROM files WHERE workspace_id = $1 UNION ALL SELECT id FROM exports';
    await vi.waitFor(async () => expect(await cluster.sql(left, [user.id])).toEqual([]), 10_000);
  });

  it('keeps digits and types, and has no formula in a name or a value', async () => {
    const { path } = await run(
      `SELECT '=1+1' AS "=A1", -2.50 AS "a,b", 1234567890123456789 AS id, 10 / 3.0 AS mean, true AS paid,
         date '2024-02-29' AS day, NULL AS nothing, '' AS "@say ""so"""`,
    );
    expect((await user.get(path)).body).toBe(
      `'=A1,"a,b",id,mean,paid,day,nothing,"'@say ""so"""\n` +
        `'=1+1,-2.50,1234567890123456789,3.3333333333333333,true,2024-02-29,,""\n`,
    );
    const sheet = await sheetOf(path);
    for (const cell of [
      '>=A1</t>',
      '>=1+1</t>',
      '<v>-2.50</v>',
      '>1234567890123456789</t>',
      '<v>3.33333',
      '<v>45351</v>',
    ])
      expect(sheet).toContain(cell);
  });

  it("of a turn's call is in that turn's workspace, and its user's alone while they are a member", async () => {
    const owner = await cluster.createUser();
    const team = (await owner.post('/api/workspaces', { name: 'Team' })).body.id;
    await cluster.sql("INSERT INTO members (workspace_id, user_id, role) VALUES ($1, $2, 'viewer')", [
      team,
      user.id,
    ]);
    await owner.in(team).importTable('stock.csv', 'item,count\nnut,9\nbolt,4');
    const turn = await user.in(team).ask('How many rows are in stock?');
    const [call] = await cluster.sql(
      "SELECT id FROM tool_calls WHERE turn_id = $1 AND tool_name = 'execute_sql'",
      [turn.id],
    );
    const path = `/api/calls/${call.id}/export`;
    expect((await user.get(path)).body).toMatch(/\n2\n$/);
    expect(await owner.get(path)).toMatchObject(refusal(404, 'not_found'));
    await owner.delete(`/api/workspaces/${team}/members/${user.id}`);
    expect(await user.get(path)).toMatchObject(refusal(404, 'not_found'));
  });

  it.each([
    ["SELECT repeat('x', 10000) FROM generate_series(1, 1500)", 'csv', 'too_large_to_export', /14 MB/],
    ['SELECT NULL FROM generate_series(1, 1048576)', 'xlsx', 'too_large_for_xlsx', /1,048,575 rows/],
    ["SELECT repeat('x', 32768)", 'xlsx', 'too_large_for_xlsx', /32,767 characters/],
    ['SELECT 1 / (2000 - n) FROM generate_series(1, 3000) n', 'csv', 'sql_error', /division by zero/],
  ])('is refused, not cut: %s', async (sql, format, code, message) => {
    const { status, path } = await run(sql);
    expect(status).toBe('success');
    expect(await user.get(`${path}?format=${format}`)).toMatchObject(refusal(422, code, message));
  });

  it('is refused for a call that failed, a table that has gone, and a tool that is off', async () => {
    const { id } = await user.importTable('stock.csv', 'a\n1');
    const [failed, { path }] = [await run('DELETE FROM stock'), await run('SELECT * FROM stock')];
    expect(await user.get(failed.path)).toMatchObject(refusal(422, 'not_exportable'));
    await user.delete(`/api/tables/${id}`);
    expect(await user.get(path)).toMatchObject(refusal(422, expect.stringMatching(/^sql_/), /stock/));
    await user.patch('/api/tools/execute_sql', { enabled: false });
    expect(await user.get(path)).toMatchObject(refusal(403, 'forbidden', /switched it off/));
  });
});

describe('beside three busy users', () => {
  const busyUsers = () => Promise.all([1, 2, 3].map(() => cluster.createUser()));
  const schemaOf = ({ id }: Caller) => `tenant_${id.replaceAll('-', '')}`;

  it('a table is imported while their replaces wait', async () => {
    const locker = new pg.Client(cluster.env.DATABASE_URL);
    await locker.connect();
    const replaces = [];
    try {
      await locker.query('BEGIN');
      for (const busy of await busyUsers()) {
        await busy.importTable('held.csv', 'a\n1');
        await locker.query(`LOCK ${schemaOf(busy)}.held IN ACCESS SHARE MODE`);
        replaces.push(busy.upload('/api/tables', { 'held.csv': 'a\n2' }, { if_exists: 'replace' }));
      }
      const waiting =
        'SELECT FROM pg_locks JOIN pg_class ON oid = relation WHERE NOT granted AND relname = $1';
      await until(async () => expect(await cluster.sql(waiting, ['held'])).toHaveLength(3));
      expect((await upload('a\n1')).status).toBe(201);
    } finally {
      await locker.end();
    }
    expect((await Promise.all(replaces)).map(({ status }) => status)).toEqual([201, 201, 201]);
  });

  it('a table is exported while their downloads go unread', async () => {
    const unread = [];
    for (const busy of await busyUsers()) {
      const { id } = await busy.importTable('big.csv', 'a\nx');
      await cluster.sql(
        `INSERT INTO ${schemaOf(busy)}.big SELECT repeat('x', 100000) FROM generate_series(1, 300)`,
      );
      unread.push(...(await Promise.all([1, 2].map(() => busy.fetch('GET', `/api/tables/${id}/export`)))));
    }
    const { id } = await user.importTable('small.csv', 'a\n1');
    expect((await user.get(`/api/tables/${id}/export`)).body).toContain('"a"\n1\n');
    for (const download of unread) await download.body!.cancel();
  }, 40_000);
});

describe('an append that is interrupted', () => {
  const ROWS = 200_000;
  const file = `a,b\n${'1,some text to fill the row\n'.repeat(ROWS)}`;
  const copying = () =>
    cluster.sql(
      "SELECT FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'INSERT INTO % TABLE %'",
    );

  /** Holds the rows back, by a lock on the table, for as long as `meanwhile` takes. */
  async function interrupt(start, meanwhile) {
    await user.importTable('stock.csv', 'a,b\n1,x');
    const reference = `tenant_${user.id.replaceAll('-', '')}.stock`;
    const blocker = new pg.Client(cluster.env.DATABASE_URL);
    await blocker.connect();
    await blocker.query(`BEGIN; LOCK ${reference} IN SHARE MODE`);
    const reply = start();
    await until(async () => expect(await copying()).toHaveLength(1));
    await meanwhile();
    await blocker.end();
    const count = async () => (await cluster.sql(`SELECT count(*)::int FROM ${reference}`))[0].count;
    return { reply, count };
  }

  it('adds nothing if its caller hangs up', async () => {
    const caller = new AbortController();
    const body = new FormData();
    body.append('if_exists', 'append');
    body.append('file', new Blob([file]), 'stock.csv');
    const headers = { authorization: `Bearer ${user.key}` };
    const { count } = await interrupt(
      () =>
        fetch(`${user.url}/api/tables`, { method: 'POST', headers, body, signal: caller.signal }).catch(
          () => {},
        ),
      async () => {
        caller.abort();
        await until(async () => expect(await cluster.sql('SELECT FROM files')).toEqual([]));
      },
    );
    await until(async () => expect(await copying()).toEqual([]));
    expect(await count()).toBe(1);
  });

  it('adds its rows once if its worker freezes and later wakes', async () => {
    const frozen = cluster.process('sql-worker');
    const { reply, count } = await interrupt(
      () => upload(file, { if_exists: 'append' }),
      () => frozen.signal('SIGSTOP'),
    );
    await cluster.addProcess(['sql-worker']);
    expect((await reply).body.items[0].row_count).toBe(ROWS + 1);
    frozen.signal('SIGCONT');
    await frozen.stop();
    expect(await count()).toBe(ROWS + 1);
  });
});
