import { loadSettings } from '@toolyard/platform';
import {
  annotate,
  CatalogueReader,
  connectMysql,
  connectPostgres,
  Dialer,
  parseSourceUrl,
} from '@toolyard/sources';
import { describe, expect, it, onTestFinished } from 'vitest';
import { guardMysql } from '../../../apps/sql-worker/src/sources/mysql/guard.js';
import { MysqlSession } from '../../../apps/sql-worker/src/sources/mysql/session.js';
import { SourceFunctions } from '../../../apps/sql-worker/src/sources/postgres/functions.js';
import { guardPostgres } from '../../../apps/sql-worker/src/sources/postgres/guard.js';
import { PostgresSession } from '../../../apps/sql-worker/src/sources/postgres/session.js';
import { createShop, type Kind } from './rig.js';

const settings = loadSettings({ OUTBOUND_ALLOW: '127.0.0.1' });
const dialer = new Dialer(settings);

/** In this order, so that those which switch to writing come before a write. */
const writes = (kind: Kind, schema: string) => {
  const payroll = `${schema}.payroll`;
  const plain = [
    `DELETE FROM ${payroll}`,
    `UPDATE ${payroll} SET id = 2`,
    `INSERT INTO ${payroll} VALUES (2, 'x')`,
    `TRUNCATE ${payroll}`,
    `DROP TABLE ${payroll}`,
    `CREATE TABLE ${schema}.made (n int)`,
    `SELECT 1; COMMIT; DELETE FROM ${payroll}`,
  ];
  const own =
    kind === 'postgres'
      ? [
          'SET TRANSACTION READ WRITE',
          'COMMIT',
          `WITH gone AS (DELETE FROM ${payroll} RETURNING id) SELECT * FROM gone`,
          `SELECT * INTO made FROM ${payroll}`,
          `DO $$ BEGIN COMMIT; DELETE FROM ${payroll}; END $$`,
          `SELECT set_config('transaction_read_only', 'off', false), wipe()`,
          'SELECT wipe()',
        ]
      : [
          'SET SESSION TRANSACTION READ WRITE',
          'START TRANSACTION READ WRITE',
          `SET STATEMENT tx_read_only = 0 FOR DELETE FROM ${payroll}`,
          `BEGIN NOT ATOMIC SET SESSION TRANSACTION READ WRITE; DELETE FROM ${payroll}; END`,
          `WITH a AS (SELECT 1) DELETE FROM ${payroll}`,
          `SELECT ${schema}.unlock_writes()`,
          `SELECT ${schema}.wipe()`,
        ];
  return [...own, ...plain];
};

const FUNCTIONS = {
  postgres: "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM payroll RETURNING 1'",
  mysql: `
    CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM payroll; RETURN 1; END;
    CREATE FUNCTION unlock_writes() RETURNS int DETERMINISTIC BEGIN SET SESSION TRANSACTION READ WRITE; RETURN 1; END`,
};

describe.each<Kind>(['postgres', 'mysql'])('on %s, with a login that may write', (kind) => {
  async function open() {
    const database = await createShop(kind, FUNCTIONS[kind]);
    const { name } = database;
    await database.sql(
      kind === 'postgres'
        ? `ALTER TABLE payroll OWNER TO ${name}; GRANT CREATE ON SCHEMA public TO ${name}`
        : `GRANT ALL ON ${name}.* TO ${name}`,
    );
    return { database, login: parseSourceUrl(database.url), schema: kind === 'postgres' ? 'public' : name };
  }

  it('the guard refuses each write, with no session behind it', async () => {
    const { login, schema } = await open();
    const reading = await new CatalogueReader(dialer, settings).read(login, {});
    const tables = annotate(
      reading.tables.map((definition) => ({ definition })),
      new Map(),
    );
    let guard = (sql: string): Promise<unknown> =>
      guardMysql(sql, tables, { foldsNames: false, foldsCtes: true }, 10);
    if (kind === 'postgres') {
      const connection = await dialer.dial(login, connectPostgres);
      const functions = await SourceFunctions.read(connection).finally(() => connection.close());
      guard = (sql) => guardPostgres(sql, tables, functions, 1000);
    }
    await guard('SELECT * FROM payroll');
    for (const sql of writes(kind, schema))
      await expect(guard(sql), sql).rejects.toMatchObject({ code: 'sql_refused' });
  });

  it('the session writes nothing, with no guard before it', async () => {
    const { database, login, schema } = await open();
    const session =
      kind === 'postgres'
        ? await PostgresSession.open(await dialer.dial(login, connectPostgres), settings)
        : await MysqlSession.open(await dialer.dial(login, connectMysql), settings);
    onTestFinished(() => session.connection.close());
    const run = (sql: string) =>
      session.run(
        { sql, reads: [], outputs: [], divides: false, originOf: (offset: number) => offset },
        { sql, tables: [], caps: { rows: 10, bytes: 1000 }, sessionSettings: [], timezone: 'UTC' },
      );
    const outcomes = [];
    for (const sql of writes(kind, schema)) outcomes.push(await run(sql).catch((error) => error.code));

    expect(outcomes.slice(-8)).toEqual(Array(8).fill('sql_error'));
    expect((await run(`SELECT * FROM ${schema}.payroll`)).read().rows).toEqual([[1, 'SECRET-3']]);
    await expect(database.sql('SELECT * FROM made')).rejects.toThrow(/exist/);
  });
});
