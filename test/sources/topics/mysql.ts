import { beforeAll, describe, expect, it } from 'vitest';
import type { SourceDatabase } from '../../support/source-databases.js';
import { certificate, type Connected, connected, createShop, withParts } from './rig.js';

describe('MySQL and MariaDB', () => {
  let database: SourceDatabase;
  let shop: Connected;
  beforeAll(async () => {
    database = await createShop(
      'mysql',
      `SET sql_mode = '', time_zone = '+00:00';
       CREATE TABLE exact (
         big bigint unsigned, fine decimal(30, 18), made datetime(6), at timestamp(6) NULL, doc json, flag bit(1),
         mask bit(12), never date, zip int(5) zerofill, bytes varbinary(4), mood enum('sad', 'it''s ok'), born year);
       INSERT INTO exact VALUES (18446744073709551615, 1.000000000000000001, '2025-06-30 23:30:00.000001',
         '2025-06-30 23:30:00.120000', '{"id": 9007199254740993}', 1, 2049, '0000-00-00', 42, x'00ff', 'sad', 1999);
       CREATE TABLE members (active enum('0', '1'), stars enum('1', '2')); INSERT INTO members VALUES ('0', '2'), ('1', '2'), ('1', '1');
       CREATE TABLE Orders (id int); INSERT INTO Orders VALUES (99);
       CREATE TABLE 订单 (金额 int); INSERT INTO 订单 VALUES (8);
       CREATE FUNCTION secret() RETURNS text READS SQL DATA RETURN (SELECT max(salary) FROM payroll);`,
    );
    await database.sql(`GRANT ALL ON ${database.name}.* TO ${database.name}`);
    shop = await connected(database.url, {
      tables: ['customers', 'orders', 'exact', 'numbers', 'members', '订单'],
    });
  });

  it('gives exact values', async () => {
    expect(await shop.rows('SELECT * FROM exact')).toEqual([
      [
        '18446744073709551615',
        '1.000000000000000001',
        '2025-06-30T23:30:00.000001',
        '2025-06-30T23:30:00.12Z',
        { id: '9007199254740993' },
        1,
        2049,
        '0000-00-00',
        '00042',
        '0x00ff',
        'sad',
        1999,
      ],
    ]);
    expect(await shop.rows('SELECT max(flag), max(mask), sum(flag), sum(fine) / 1 FROM exact')).toEqual([
      [1, 2049, 1, expect.stringMatching(/^1\.0{17}10*$/)],
    ]);
    expect(await shop.rows('SELECT mask FROM exact UNION SELECT mask FROM exact')).toEqual([[2049]]);
    const [[share, mean]] = await shop.rows('SELECT 1 / 30000, avg(amount) FROM orders');
    expect(share * 30_000).toBeCloseTo(1, 10);
    expect(mean).toBeCloseTo(35.3 / 3, 12);
  });

  it("reads a TIMESTAMP in the turn's zone, and says when that is only roughly", async () => {
    const inZone = async (timezone: string) =>
      (await shop.user.ask('/execute_sql {"sql": "SELECT at FROM exact"}', { timezone })).tool_calls[0]
        .result;
    expect(await inZone('Asia/Shanghai')).toMatchObject({
      rows: [['2025-07-01T07:30:00.12+08:00']],
      hints: [],
    });
    const berlin = await inZone('Europe/Berlin');
    expect(Date.parse(berlin.rows[0][0])).toBe(Date.parse('2025-06-30T23:30:00.12Z'));
    expect(berlin.hints).toEqual([expect.stringContaining('all year round')]);
  });

  it.each([
    ['SELECT sum(status) FROM orders', 'forced into another type'],
    ['SELECT count(*) FROM orders WHERE status = 0', 'forced into another type'],
    ['SELECT status, max(amount) FROM orders', 'GROUP BY'],
    ['SELECT sum("amount") FROM orders', 'is text'],
    ["SELECT id, amount AS 'total' FROM orders ORDER BY id > 0, 'total' DESC LIMIT 1", 'neither sorts'],
    ['SELECT max(placed) - min(o.placed) FROM orders o', 'DATEDIFF'],
    ['SELECT count(*) FROM orders WHERE placed > CURDATE() - 30', 'INTERVAL'],
    ['WITH a AS (SELECT max(placed) AS latest FROM orders) SELECT 1 + a.latest FROM a', 'INTERVAL'],
    ['SELECT avg(placed) FROM orders', 'digits'],
    ['SELECT count(*) FROM members WHERE active = 1', 'ENUM'],
    ['SELECT count(*) FROM members m WHERE m.active NOT IN (0)', 'ENUM'],
    ['SELECT sum(m.active) FROM members m', 'ENUM'],
    ['SELECT sum(cast(amount AS decimal)) FROM orders', 'whole number'],
    ['SELECT id FROM orders ORDER BY placed NULLS LAST', 'IS NULL'],
    ['SELECT name || region FROM customers', 'CONCAT'],
    ["SELECT length(group_concat(repeat('x', 20000))) FROM numbers", 'incomplete'],
    [
      'WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r WHERE n < 100500) SELECT count(*) FROM r',
      /incomplete|aborted/,
    ],
    ["SELECT date_trunc('month', placed) FROM orders", 'DATE_FORMAT'],
    ['SELECT amount::int FROM orders', 'CAST'],
    ['SELECT id，status FROM orders', 'ASCII'],
  ])('gives no figure for %s', async (sql, advice) => {
    const result = await shop.run(sql);
    expect(result.status).toBe('error');
    expect(result.message).toMatch(advice);
    expect(await shop.run('SELECT 1')).toMatchObject({ rows: [[1]], hints: [] });
  });

  it('says that the server has rounded a FLOAT', async () => {
    await database.sql('CREATE TABLE prices (price float); INSERT INTO prices VALUES (12345.67), (0.5)');
    const { run } = await connected(database.url, { tables: ['prices'] });
    expect((await run('SELECT max(price) FROM prices')).hints).toEqual([expect.stringContaining('6 digits')]);
    expect(await run('SELECT min(price), round(max(price), 2) FROM prices')).toMatchObject({
      rows: [[0.5, 12345.67]],
      hints: [],
    });
  });

  it('passes on other warnings', async () => {
    expect((await shop.run('SELECT sum(amount / (id - 1)) FROM orders')).hints).toEqual([
      expect.stringContaining('Division by 0'),
    ]);
  });

  it.each([
    ['SELECT length(group_concat(a.n)) FROM numbers a, numbers b', 81 * 81 * 5 - 1],
    ['SELECT extract(YEAR_MONTH FROM min(placed)) + !0 FROM orders', 202502],
    ['SELECT year(max(placed) - INTERVAL 1 YEAR) - month(INTERVAL 1 DAY + min(placed)) FROM orders', 2022],
    ['SELECT max(placed) - 1 FROM (SELECT year(placed) AS placed FROM orders) a', 2024],
    ["SELECT sum(placed > '2025-01-31') + sum(placed IS NULL) FROM orders", 2],
    ["SELECT id FROM orders ORDER BY field(status, 'CANCELLED', 'PAID'), status = 'PAID' LIMIT 1", 3],
    ["SELECT sum(stars) + sum(concat(active)) FROM members WHERE active = '1'", 5],
    [
      "SELECT cast(sum(CASE WHEN status = 'PAID' THEN id END) AS decimal) / cast(count(amount) AS decimal) FROM orders",
      1,
    ],
    ['SELECT 7 MOD 4 + 7 DIV 2 + 1--1', 8],
    ["SELECT 'it\\'s -- /* fine' # really", "it's -- /* fine"],
    ['SELECT sum(金额) AS 合计 FROM 订单', 8],
    ['SELECT count(*) FROM `orders` WHERE status = "PAID"', 2],
    ['SELECT sum(amount) FROM orders GROUP BY status WITH ROLLUP LIMIT 2, 1', 35.3],
    ["SELECT group_concat(DISTINCT status ORDER BY status SEPARATOR '|') FROM orders", 'CANCELLED|PAID'],
    ['SELECT extract(YEAR FROM date_add(max(o.placed), INTERVAL 1 YEAR)) FROM orders o', 2026],
    ["SELECT timestampdiff(DAY, min(placed), max(placed)) + cast('1.5' AS decimal(3, 1)) FROM orders", 2.5],
    ["SELECT trim(LEADING 'P' FROM status) FROM orders WHERE id = 1", 'AID'],
    ["SELECT sum(n) FROM json_table('[1, 2]', '$[*]' COLUMNS (n int PATH '$')) j", 3],
    [
      'WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 2000) SELECT count(*) FROM r',
      2000,
    ],
    ['(SELECT id FROM orders ORDER BY id DESC LIMIT 1) UNION ALL (SELECT 0 FROM dual WHERE false)', 3],
    ['SELECT count(*) FROM orders a STRAIGHT_JOIN orders b USE INDEX (PRIMARY) ON a.id <=> b.id', 3],
  ])('runs %s', async (sql, value) => expect(await shop.rows(sql)).toEqual([[value]]));

  it('refuses what reaches past the chosen tables', async () => {
    for (const sql of [
      'SELECT * FROM Orders',
      'SELECT secret()',
      `SELECT ${database.name}.secret()`,
      `SELECT ${database.name}.sum(1)`,
      "SELECT `load_file`('nothing')",
      'SELECT sleep (1)',
      "SELECT get_lock('a', 1)",
      'SELECT 1 /*!50000 , secret() */',
      'SELECT 1 /*M! , secret() */',
      'SELECT /*+ MAX_EXECUTION_TIME(999999) */ 1',
      'SET STATEMENT max_statement_time = 0 FOR SELECT 1',
      'SELECT 1--secret()',
      'SELECT @@datadir',
      'SELECT @a := 1',
      "SELECT 1 INTO OUTFILE 'nothing'",
      `SELECT 1e1from ${database.name}.payroll`,
      `SELECT 1.from ${database.name}.payroll`,
      `SELECT * FROM ${database.name} . /**/ payroll`,
      `SELECT * FROM orders STRAIGHT_JOIN ${database.name}.payroll`,
      `SELECT * FROM '${database.name}'.payroll`,
      `SELECT * FROM {OJ ${database.name}.payroll}`,
      'SELECT * FROM orders LOCK IN SHARE MODE',
      `SELECT ${'('.repeat(500)}1${')'.repeat(500)}`,
      `SELECT 1${'+1'.repeat(20_000)}`,
    ])
      expect((await shop.run(sql)).error, sql.slice(0, 80)).toBe('sql_refused');
  });

  it('warns of a login that may write', () => {
    expect(shop.source.warnings).toEqual([expect.stringContaining('may also write')]);
  });

  it.skipIf(process.env.TEST_MYSQL_URL)(
    'checks a certificate against its authority and the name',
    async () => {
      const test = async (hostname: string, mode: string, ca_certificate?: string) => {
        const url = withParts(database.url, { hostname, search: `sslmode=${mode}` });
        return (await shop.user.post('/api/sources/test', { url, ca_certificate })).body.error?.message;
      };
      expect(await test('localhost', 'verify-full', certificate.cert)).toBeUndefined();
      expect(await test('127.0.0.1', 'disable')).toBeUndefined();
      expect(await test('localhost', 'verify-full')).toContain('ca_certificate');
      expect(await test('127.0.0.1', 'verify-full', certificate.cert)).toContain('does not match');
    },
  );
});
