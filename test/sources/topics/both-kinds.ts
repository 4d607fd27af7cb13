import { Redis } from 'ioredis';
import { beforeAll, describe, expect, it } from 'vitest';
import type { SourceDatabase } from '../../support/source-databases.js';
import {
  cluster,
  type Connected,
  connected,
  createShop,
  type Kind,
  running,
  SLOW,
  withParts,
} from './rig.js';

describe.each<Kind>(['postgres', 'mysql'])('a %s source', (kind) => {
  const prefix = kind === 'postgres' ? 'public.' : '';
  let database: SourceDatabase;
  let shop: Connected;
  let schema: string;
  /** Started early, since it takes the whole timeout. */
  let timedOut: Promise<any>;

  beforeAll(async () => {
    const comments =
      kind === 'postgres'
        ? 'COMMENT ON TABLE orders IS \'One per checkout\'; CREATE SCHEMA "Old 旧"; CREATE TABLE "Old 旧".sales (id int)'
        : "ALTER TABLE orders COMMENT 'One per checkout'";
    database = await createShop(kind, comments);
    schema = kind === 'postgres' ? 'public' : database.name;
    shop = await connected(database.url, { tables: ['customers', 'orders', 'contacts', 'numbers'] });
    await shop.annotate('customers', { columns: [{ name: 'ssn', hidden: true }] });
    timedOut = (await connected(database.url)).run(SLOW.replace('slow_one', 'too_slow'));
  });

  it('reads keys, comments, estimates and values from the catalogue', async () => {
    expect(shop.source).toMatchObject({ kind, table_count: 4, warnings: [] });
    expect(await shop.table('orders')).toMatchObject({
      name: `${prefix}orders`,
      description: 'One per checkout',
      row_count: 3,
      primary_key: ['id'],
      foreign_keys: [{ columns: ['customer_id'], table: `${prefix}customers`, references: ['id'] }],
    });
    const stored = await cluster.sql('SELECT name, profile FROM source_tables WHERE source_id = $1', [
      shop.source.id,
    ]);
    expect(stored.find(({ name }) => name.endsWith('orders')).profile).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ name: 'status', values: ['PAID', 'CANCELLED'], complete: true }),
        expect.objectContaining({ name: 'placed', min: '2025-01-31', max: '2025-02-01' }),
      ]),
    );
    expect(JSON.stringify(stored)).not.toContain('SECRET');
  });

  it('refuses an administrator, with SQL that makes a fit login', async () => {
    const { status, body } = await shop.user.post('/api/sources', { name: 'root', url: database.adminUrl });
    expect([status, body.error.code]).toEqual([422, 'source_too_privileged']);
    const reader = `${database.name}_r`;
    await database.sql(body.error.details.sql.replaceAll('toolyard_reader', reader));
    const url = withParts(database.url, { username: reader, password: 'choose one' });
    expect((await shop.user.post('/api/sources/test', { url })).body.tables).toHaveLength(
      kind === 'postgres' ? 6 : 5,
    );
    await database.sql(
      kind === 'postgres' ? `DROP OWNED BY ${reader}; DROP ROLE ${reader}` : `DROP USER ${reader}`,
    );
  });

  it('runs joins, CTEs and windows over a table with a hidden column', async () => {
    expect(
      await shop.rows(`-- 每个地区 😀
        WITH paid AS (SELECT customer_id, sum(amount) AS total FROM orders WHERE status <> '😀' GROUP BY customer_id)
        SELECT customers.name, total, rank() OVER (ORDER BY total DESC) /* best first */
        FROM paid JOIN ${schema}.customers ON customers.id = paid.customer_id ORDER BY 3;`),
    ).toEqual([
      ['Ada', 30.3, 1],
      ['李雷', 5, 2],
    ]);
    expect((await shop.run('SELECT * FROM customers c')).columns).toEqual(['id', 'name', 'region']);
    expect((await shop.run('SELECT * FROM contacts')).columns).toEqual(['id', 'name']);
    expect(await shop.rows('WITH payroll AS (SELECT 7 AS n) SELECT * FROM payroll')).toEqual([[7]]);
    expect(
      await shop.rows('WITH customers AS (SELECT * FROM customers) SELECT * FROM customers WHERE id = 1'),
    ).toEqual([[1, 'Ada', 'North']]);
  });

  it('reads no hidden column and no table that was not chosen', async () => {
    for (const sql of [
      'SELECT ssn FROM customers',
      'SELECT c.SSN FROM customers c',
      "SELECT count(*) FROM customers WHERE ssn LIKE 'S%'",
      'SELECT id FROM customers ORDER BY ssn',
      'SELECT ssn FROM contacts',
      'SELECT 1 FROM customers a JOIN contacts b USING (ssn)',
      `SELECT ${schema}.customers.ssn FROM ${schema}.customers`,
      'SELECT (SELECT ssn) FROM customers',
      `WITH customers AS (SELECT 1) SELECT ssn FROM ${schema}.customers`,
      'SELECT * FROM payroll',
      'SELECT * FROM PAYROLL',
      `SELECT * FROM orders, ${schema}.payroll`,
      `SELECT * FROM (orders o JOIN ${schema}.payroll p ON true)`,
      'SELECT id FROM orders WHERE EXISTS (SELECT 1 FROM payroll)',
      'SELECT 1 UNION SELECT id FROM payroll',
      'WITH payroll AS (SELECT * FROM payroll) SELECT * FROM payroll',
      'WITH a AS (SELECT * FROM payroll), payroll AS (SELECT 1) SELECT * FROM a',
      'SELECT * FROM (WITH payroll AS (SELECT 1 AS n) SELECT * FROM payroll) a, payroll',
      `WITH payroll AS (SELECT 1) SELECT * FROM ${schema}.payroll`,
      `SELECT * FROM orders WHERE id IN (TABLE ${schema}.payroll)`,
      'SELECT * FROM information_schema.tables',
    ]) {
      const result = await shop.run(sql);
      expect(result.error, sql).toMatch(/^sql_(refused|error)$/);
      expect(result.message, sql).not.toContain('SECRET');
    }
  });

  it('refuses whatever is not one SELECT', async () => {
    for (const sql of [
      'DELETE FROM orders',
      'TRUNCATE orders',
      'SELECT 1; DELETE FROM orders',
      'WITH a AS (SELECT 1) DELETE FROM orders',
      'SELECT * INTO copy FROM orders',
      'SELECT * FROM orders FOR UPDATE',
      'SET TRANSACTION READ WRITE',
      'EXPLAIN SELECT 1',
      '',
    ])
      expect((await shop.run(sql)).error, sql).toBe('sql_refused');
  });

  it('cuts a result at the row and size caps, and goes on working', async () => {
    for (const limit of ['', 'LIMIT 1000000000'])
      expect(
        await shop.run(`SELECT a.n FROM numbers a, numbers b, numbers c, numbers d ${limit}`),
      ).toMatchObject({
        total_rows: 50,
        truncated: true,
      });
    expect((await shop.run('SELECT n FROM numbers LIMIT 50')).truncated).toBe(false);
    expect(await shop.run("SELECT repeat('x', 300000) FROM numbers LIMIT 20")).toMatchObject({
      total_rows: 3,
      truncated: true,
    });
    expect((await shop.run("SELECT repeat('x', 3000000)")).message).toContain('MAX_RESULT_MB');
    expect(await shop.rows('SELECT count(*) FROM orders')).toEqual([[3]]);
  });

  it("stops a cancelled turn's statement on the server", async () => {
    const turn = await shop.user.startTurn(`/execute_sql ${JSON.stringify({ sql: SLOW })}`);
    await expect.poll(() => running(database, 'slow_one'), { timeout: 20_000 }).toBe(1);
    await shop.user.post(`/api/turns/${turn.id}/cancel`);
    await expect.poll(() => running(database, 'slow_one'), { timeout: 3000 }).toBe(0);
  });

  it('times out', async () => {
    expect((await timedOut).error).toBe('query_timeout');
    expect(await running(database, 'too_slow')).toBe(0);
  });

  it("keeps editors' notes through a refresh, a rename, and a time unchosen", async () => {
    const join = { columns: ['n'], table: `${prefix}orders`, references: ['id'] };
    await shop.annotate('numbers', {
      description: 'Digits',
      columns: [{ name: 'n', description: 'Four' }],
      joins: [join],
    });
    const wrong = await shop.user.patch(`${shop.path}/tables/${prefix}orders`, {
      columns: [{ name: 'nope', hidden: true }],
    });
    expect(wrong.body.error.message).toContain('has no column nope');

    await database.sql(
      'DROP VIEW contacts; ALTER TABLE customers RENAME COLUMN ssn TO tax_id; ALTER TABLE orders ADD note text',
    );
    expect((await shop.user.post(`${shop.path}/refresh`)).body).toMatchObject({
      table_count: 3,
      warnings: [expect.stringContaining('contacts')],
    });
    await shop.user.patch(shop.path, { tables: ['orders'] });
    expect((await shop.run('SELECT * FROM customers')).error).toBe('sql_refused');
    await shop.user.patch(shop.path, { tables: null });

    expect((await shop.run('SELECT * FROM customers')).columns).toEqual(['id', 'name', 'region']);
    expect((await shop.table('orders')).columns.at(-1)).toMatchObject({ name: 'note', hidden: false });
    expect(await shop.table('numbers')).toMatchObject({
      description: 'Digits',
      columns: [{ description: 'Four' }],
      joins: [join],
    });
  });

  it('shows its password in no reply, row, job or log', async () => {
    const wrong = await shop.user.patch(shop.path, {
      url: withParts(database.url, { password: `${database.password}x` }),
    });
    expect(wrong.body.error.code).toBe('source_unreachable');
    const replies = [wrong.body, shop.source, (await shop.user.get('/api/sources')).body];
    const rows = await cluster.sql(`
      SELECT query_to_xml(format('TABLE %I', tablename), true, false, '') FROM pg_tables WHERE schemaname = 'public'`);
    const redis = new Redis(cluster.env.REDIS_URL);
    const keys = await redis.keys(`*${cluster.env.REDIS_PREFIX}*`);
    const jobs = await Promise.all(keys.map((key) => redis.hgetall(key).catch(() => '')));
    redis.disconnect();
    const everything = JSON.stringify([replies, rows, jobs, cluster.logs]);
    expect(everything).toContain(database.name);
    expect(everything).not.toContain(database.password);
  });
});
