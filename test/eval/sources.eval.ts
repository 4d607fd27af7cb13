import { isDeepStrictEqual } from 'node:util';
import pg from 'pg';
import { bodyOf, type Caller } from '../support/caller.js';
import { startCluster } from '../support/cluster.js';
import { startMariadb } from '../support/mariadb.js';
import {
  createMysqlSource,
  createPostgresSource,
  LOCAL_SOURCES,
  type SourceDatabase,
} from '../support/source-databases.js';
import { readQuestions, uploadDatabases } from './support/sql-eval.js';

const MYSQL_TYPES: Record<string, string> = {
  numeric: 'decimal(30, 10)',
  integer: 'bigint',
  timestamp: 'datetime',
};

/**
 * Runs sql-eval's gold queries on connected databases that hold the same rows as the uploads. On PostgreSQL each must
 * give the uploads' result. They are in its dialect, so on MariaDB only those count that the server itself runs.
 */
export default async function evaluate(folder: string) {
  const questions = readQuestions(folder);
  const cluster = await startCluster({ processes: [['gateway', 'sql-worker']], env: LOCAL_SOURCES });
  const mariadb = await startMariadb();
  const databases: SourceDatabase[] = [];
  const tally = { same: 0, portable: 0, passed: 0 };
  try {
    for (const [db, owner] of await uploadDatabases(cluster, folder, questions)) {
      const postgres = await createPostgresSource(await dump(owner, pg.escapeIdentifier));
      const mysql = await createMysqlSource(mariadb, await dump(owner, (name) => `\`${name}\``, MYSQL_TYPES));
      databases.push(postgres, mysql);
      bodyOf(await owner.post('/api/sources', { name: 'postgres', url: postgres.url }));
      bodyOf(await owner.post('/api/sources', { name: 'mysql', url: mysql.url }));
      await mysql.sql("SET sql_mode = 'ONLY_FULL_GROUP_BY'");

      for (const { sql, row_count } of questions.filter((question) => question.db === db)) {
        const run = (source?: string) => owner.invoke('execute_sql', { sql, source });
        const [uploaded, connected] = [await run(), await run('postgres')];
        if (
          connected.total_rows === row_count &&
          isDeepStrictEqual(unordered(connected), unordered(uploaded))
        )
          tally.same++;
        else console.log(`PostgreSQL, ${db}: ${connected.message}\n  ${sql}`);

        const direct = await mysql.sql(sql).catch(() => undefined);
        if (!direct) continue;
        tally.portable++;
        const guarded = await run('mysql');
        if (guarded.total_rows === direct.length) tally.passed++;
        else console.log(`MariaDB, ${db}: ${guarded.message}\n  ${sql}`);
      }
    }
    console.log(
      `PostgreSQL: ${tally.same} of ${questions.length} gold queries gave the same rows as on uploads`,
    );
    console.log(
      `MariaDB: ${tally.passed} of the ${tally.portable} that it can run gave as many rows as directly`,
    );
    return tally.same === questions.length && tally.passed === tally.portable;
  } finally {
    await cluster.stop();
    for (const database of databases) await database.drop();
    await mariadb.stop();
  }
}

const unordered = ({ rows }: { rows: unknown[][] }) => rows.map((row) => JSON.stringify(row)).sort();

/** The SQL that makes a user's uploaded tables again. The data has no backslashes, which the dialects read differently. */
async function dump(owner: Caller, quote: (name: string) => string, types: Record<string, string> = {}) {
  const literal = (value: any) => (typeof value === 'string' ? pg.escapeLiteral(value) : String(value));
  let sql = '';
  for (const { id, pg_table_name, columns } of bodyOf(await owner.get('/api/tables')).items) {
    const { rows } = bodyOf(await owner.get(`/api/tables/${id}/rows?limit=1000`));
    const definitions = columns.map(({ name, type }: any) => `${quote(name)} ${types[type] ?? type}`);
    const values = rows.map((row: unknown[]) => `(${row.map(literal).join(', ')})`);
    sql += `CREATE TABLE ${quote(pg_table_name)} (${definitions.join(', ')});`;
    sql += `INSERT INTO ${quote(pg_table_name)} VALUES ${values.join(', ')};`;
  }
  return sql;
}
