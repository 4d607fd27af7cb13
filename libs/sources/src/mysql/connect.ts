import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Connection } from 'mysql2';
import { z } from 'zod';
import { type Route, type SourceConnection, tryRoute } from '../dialer.js';
import { tooPrivileged } from '../source-errors.js';

/** Rights over the whole server that reach its files, settings or logins, whatever the transaction's mode. */
const ADMINISTERS =
  /^GRANT .*\b(ALL PRIVILEGES|SUPER|FILE|SHUTDOWN|CREATE USER|SET USER|SET_USER_ID|SYSTEM_VARIABLES_ADMIN|ROLE_ADMIN)\b.* ON \*\.\* TO /;
const WRITES = /^GRANT [^`]*\b(ALL PRIVILEGES|INSERT|UPDATE|DELETE|DROP|ALTER)\b/;

/** READ ONLY on a single transaction would let DDL through. */
export const MYSQL_READ_ONLY = 'SET SESSION TRANSACTION READ ONLY';

/**
 * The mode replaces the server's, so that strings end where the guard thinks, and a column that is missing from
 * GROUP BY is an error instead of some row's value.
 */
const SESSION = [
  "SET NAMES utf8mb4, autocommit = 1, sql_mode = 'ONLY_FULL_GROUP_BY,STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO'",
  MYSQL_READ_ONLY,
];
const SYSTEM_SCHEMAS = ['information_schema', 'mysql', 'performance_schema', 'sys'];
const ServerFacts = z.object({ version: z.string(), folds_names: z.coerce.number() });

export interface MysqlConnection extends SourceConnection {
  readonly client: Connection;
  /** The server takes table names in any letter case. */
  readonly foldsNames: boolean;
  readonly mayWrite: boolean;
  setTimeout(ms: number): Promise<void>;
}

export function quoteMysql(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

/**
 * No database is selected. The guard writes it before each table that it has checked, so a table or stored
 * function that it overlooked can't be found.
 */
export async function connectMysql(route: Route, chosenSchemas?: string[] | null): Promise<MysqlConnection> {
  const client = await logIn(route);
  const rows = (sql: string, values?: unknown[]): Promise<unknown[]> => rowsOf(client, sql, values);
  for (const sql of SESSION) await rows(sql);

  const grants = (await rows('SHOW GRANTS')).map((row) => String(Object.values(row ?? {})[0]));
  if (grants.some((grant) => ADMINISTERS.test(grant))) {
    const { database } = route.login;
    const schemas = chosenSchemas ?? (database ? [database] : await ownSchemas({ rows }));
    throw tooPrivileged("That login has an administrator's rights over the server.", [
      "CREATE USER 'toolyard_reader'@'%' IDENTIFIED BY 'choose one';",
      ...schemas.map(
        (schema) => `GRANT SELECT, SHOW VIEW ON ${quoteMysql(schema)}.* TO 'toolyard_reader'@'%';`,
      ),
    ]);
  }
  const [facts] = await rows('SELECT VERSION() AS version, @@lower_case_table_names AS folds_names');
  const { version, folds_names } = ServerFacts.parse(facts);
  const isMariadb = version.includes('MariaDB');

  return {
    dialect: isMariadb ? 'MariaDB' : 'MySQL',
    version: version.split('-')[0] ?? version,
    route,
    client,
    foldsNames: folds_names > 0,
    mayWrite: grants.some((grant) => WRITES.test(grant)),
    rows,
    async setTimeout(ms) {
      await rows(isMariadb ? `SET max_statement_time = ${ms / 1000}` : `SET max_execution_time = ${ms}`);
    },
    cancel: () =>
      tryRoute(route, async (second) => {
        const killer = await logIn(second);
        await rowsOf(killer, `KILL QUERY ${client.threadId}`);
        await hangUp(killer, second);
      }).catch(() => {}),
    close: () => hangUp(client, route),
  };
}

export function isSystemSchema(name: string): boolean {
  return SYSTEM_SCHEMAS.includes(name.toLowerCase());
}

/** The databases that the login sees, without the server's own. */
export async function ownSchemas(connection: Pick<SourceConnection, 'rows'>): Promise<string[]> {
  const rows = await connection.rows('SELECT schema_name AS db FROM information_schema.schemata ORDER BY 1');
  const names = rows.map((row) => z.object({ db: z.coerce.string() }).parse(row).db);
  return names.filter((name) => !isSystemSchema(name));
}

async function logIn({ login, address, tls, wire }: Route): Promise<Connection> {
  const { default: mysql } = await import('mysql2');
  const socket = connect({ host: address, port: login.port, noDelay: true, keepAlive: true });
  const client = mysql.createConnection({
    // TLS checks the certificate against `_host` when the host is an address, for which mysql2 gives it no name.
    stream: Object.assign(socket, { _host: login.host }),
    host: login.host,
    port: login.port,
    user: login.user,
    password: login.password,
    ssl: tls && { ca: tls.ca, rejectUnauthorized: tls.checksAuthority, verifyIdentity: tls.checksName },
    allowPublicKeyRetrieval: !tls,
    flags: ['-LOCAL_FILES'],
    connectTimeout: 0,
    supportBigNumbers: true,
    dateStrings: true,
  });
  wire.watch(client.on('error', () => {}) as Connection & { stream: Duplex });
  await new Promise<void>((resolve, reject) =>
    client.connect((error) => (error ? reject(error) : resolve())),
  );
  return client;
}

function rowsOf(client: Connection, sql: string, values?: unknown[]): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    client.query({ sql, values }, (error, rows) =>
      error ? reject(error) : resolve(Array.isArray(rows) ? rows : []),
    );
  });
}

/** Without a goodbye the server logs an aborted connection. */
async function hangUp(client: Connection, { wire }: Route): Promise<void> {
  if (!wire.isOpen) return;
  client.end(() => {});
  setTimeout(() => wire.cut(), 1000).unref();
}
