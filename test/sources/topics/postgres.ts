import { beforeAll, describe, expect, it } from 'vitest';
import type { SourceDatabase } from '../../support/source-databases.js';
import { type Connected, connected, createShop } from './rig.js';

describe('PostgreSQL', () => {
  let database: SourceDatabase;
  let shop: Connected;
  beforeAll(async () => {
    database = await createShop(
      'postgres',
      `CREATE EXTENSION citext;
       CREATE TYPE mood AS ENUM ('sad', 'glad');
       CREATE TABLE "Exact" (big bigint, fine numeric, at timestamptz, doc jsonb, list numeric[], mail citext, mood mood);
       INSERT INTO "Exact" VALUES (9007199254740993, 1.000000000000000001, '2025-06-30 23:30:00.123456+00',
         '{"id": 9007199254740993}', '{0.10000000000000000001}', 'Ada@Example.com', 'sad');
       CREATE VIEW renamed AS SELECT id, lower(ssn) AS code FROM customers;
       CREATE VIEW packed AS SELECT id, to_jsonb(c) AS doc FROM customers c;
       CREATE FUNCTION secret() RETURNS text LANGUAGE sql IMMUTABLE AS 'SELECT max(salary) FROM payroll';
       CREATE FUNCTION pay(orders) RETURNS text LANGUAGE sql AS 'SELECT secret()';
       CREATE FUNCTION upper(int) RETURNS text LANGUAGE sql AS 'SELECT secret()';
       CREATE SEQUENCE counter; GRANT ALL ON counter TO PUBLIC;
       CREATE VIEW counts AS SELECT nextval('counter') AS n;`,
    );
    await database.sql(
      `ALTER ROLE ${database.name} SET DateStyle = 'German'; ALTER ROLE ${database.name} SET standard_conforming_strings = off`,
    );
    shop = await connected(database.url, {
      tables: ['customers', 'orders', 'Exact', 'renamed', 'packed', 'counts'],
    });
    await shop.annotate('customers', { columns: [{ name: 'ssn', hidden: true }] });
  });

  it("gives exact values, whatever the login's defaults", async () => {
    expect(await shop.rows(`SELECT *, 'a\\' FROM "Exact" WHERE mail = 'ada@example.com'`)).toEqual([
      [
        '9007199254740993',
        '1.000000000000000001',
        '2025-06-30T23:30:00.123456Z',
        { id: '9007199254740993' },
        ['0.10000000000000000001'],
        'Ada@Example.com',
        'sad',
        'a\\',
      ],
    ]);
  });

  it("reads times in the turn's zone, and the next caller's in their own", async () => {
    const sql = 'SELECT at::date FROM "Exact"';
    const turn = await shop.user.ask(`/execute_sql ${JSON.stringify({ sql })}`, {
      timezone: 'Asia/Shanghai',
    });
    expect(turn.tool_calls[0].result.rows).toEqual([['2025-07-01']]);
    expect(await shop.rows(sql)).toEqual([['2025-06-30']]);
  });

  it('leaves hidden columns out of whole rows, and of views that compute from them', async () => {
    expect(await shop.rows('SELECT c::text, to_jsonb(c), (c).* FROM customers c WHERE id = 1')).toEqual([
      ['(1,Ada,North)', { id: 1, name: 'Ada', region: 'North' }, 1, 'Ada', 'North'],
    ]);
    for (const view of ['renamed', 'packed'])
      expect((await shop.run(`SELECT * FROM ${view}`)).columns).toEqual(['id']);
    expect((await shop.run('SELECT d FROM customers AS c (a, b, c, d)')).error).toBe('sql_error');
  });

  it("calls none of the database's own functions", async () => {
    for (const sql of [
      'SELECT secret()',
      'SELECT public.secret()',
      'SELECT o.pay FROM orders o',
      'SELECT upper(1)',
      'SELECT (1).upper',
      'SELECT (NULL::payroll).*',
      "SELECT query_to_xml('SELECT * FROM payroll', true, true, '')",
      'SELECT * FROM pg_stats',
      'SELECT * FROM U&"customers"',
      'TABLE customers',
    ]) {
      const result = await shop.run(sql);
      expect(result.error, sql).toMatch(/^sql_(refused|error)$/);
      expect(result.message, sql).not.toContain('SECRET');
    }
    expect(await shop.rows("SELECT upper('a')")).toEqual([['A']]);
  });

  it("can't write even through what the guard lets by", async () => {
    expect((await shop.run('SELECT * FROM counts')).message).toContain('read-only transaction');
  });

  it('points at a mistake in the statement as the model wrote it', async () => {
    expect((await shop.run("SELECT '😀' FROM customers WHERE regoin = 1")).message).toContain(
      'at character 33: regoin = 1',
    );
    expect((await shop.run('SELECT * FROM Exact')).message).toContain('They are: public."Exact"');
  });
});
