import { once } from 'node:events';
import { connect, isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import { ApiError } from '@toolyard/platform';
import { Connection } from '@toolyard/store';
import pg from 'pg';
import { z } from 'zod';
import type { Route, SourceConnection } from '../dialer.js';
import { tooPrivileged } from '../source-errors.js';

const CANCEL_REQUEST_CODE = 80_877_102;
const GOODBYE_MS = 1000;

/** Members of these roles read files, run programs or administer a hosted server. */
const LOGIN = `
  SELECT pg_catalog.current_setting('server_version') AS version,
    EXISTS (
      SELECT FROM pg_catalog.pg_roles WHERE pg_catalog.pg_has_role(oid, 'MEMBER') AND (rolsuper OR rolname IN (
        'pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program',
        'rds_superuser', 'cloudsqlsuperuser', 'azure_pg_admin', 'neon_superuser', 'pg_rds_superuser'))
    ) AS is_superuser,
    EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname = 'tenant_api')
      AND EXISTS (SELECT FROM pg_catalog.pg_class WHERE relname = 'user_tables') AS is_toolyard`;
const LoginFacts = z.object({ version: z.string(), is_superuser: z.boolean(), is_toolyard: z.boolean() });
const SCHEMAS_WITH_TABLES = `
  SELECT DISTINCT nspname::text AS name FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
    AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE objid IN (c.oid, n.oid) AND deptype = 'e') ORDER BY 1`;
const BackendKey = z.object({ processID: z.int(), secretKey: z.int() });

export interface PostgresConnection extends SourceConnection {
  readonly client: pg.Client;
}

/** Sets nothing for the session, and sends no `options`, so it also works through a pooler in transaction mode. */
export async function connectPostgres(
  route: Route,
  chosenSchemas?: string[] | null,
): Promise<PostgresConnection> {
  const { login, address, wire } = route;
  const client = new Connection({
    host: address,
    port: login.port,
    user: login.user,
    database: login.database,
    // Given an empty string, `pg` would send this process's PGPASSWORD or ~/.pgpass.
    password: () => login.password,
    ssl: tlsOptions(route),
    application_name: 'toolyard-source',
    keepAlive: true,
  });
  wire.watch(client.connection);
  await client.connect();
  const rows = async (sql: string, values?: unknown[]): Promise<unknown[]> =>
    (await client.query(sql, values)).rows;

  const { version, is_superuser, is_toolyard } = LoginFacts.parse((await rows(LOGIN))[0]);
  // A pooler or a replica leads to our database from an address that isn't known as ours.
  if (is_toolyard)
    throw new ApiError(
      422,
      'address_not_allowed',
      "That is Toolyard's own database, which can't be connected.",
    );
  if (is_superuser) {
    const found = z.array(z.object({ name: z.string() })).parse(await rows(SCHEMAS_WITH_TABLES));
    throw tooPrivileged(
      "That login is a superuser, or has a superuser's rights.",
      readerSql(login.database, chosenSchemas ?? found.map(({ name }) => name)),
    );
  }

  return {
    dialect: 'PostgreSQL',
    version: version.split(' ')[0] ?? version,
    route,
    client,
    rows,
    cancel: () => sendCancel(route, client).catch(() => {}),
    async close() {
      const timer = setTimeout(() => wire.cut(), GOODBYE_MS);
      await client.end();
      clearTimeout(timer);
    },
  };
}

export function readerSql(database: string, schemas: string[]): string[] {
  const names = schemas.map((schema) => pg.escapeIdentifier(schema)).join(', ') || 'public';
  return [
    "CREATE ROLE toolyard_reader LOGIN PASSWORD 'choose one';",
    `GRANT CONNECT ON DATABASE ${pg.escapeIdentifier(database)} TO toolyard_reader;`,
    `GRANT USAGE ON SCHEMA ${names} TO toolyard_reader;`,
    `GRANT SELECT ON ALL TABLES IN SCHEMA ${names} TO toolyard_reader;`,
    `ALTER DEFAULT PRIVILEGES IN SCHEMA ${names} GRANT SELECT ON TABLES TO toolyard_reader;`,
  ];
}

function tlsOptions({ tls, login: { host } }: Route): ConnectionOptions | false {
  if (!tls) return false;
  return {
    ca: tls.ca,
    servername: isIP(host) ? undefined : host,
    rejectUnauthorized: tls.checksAuthority,
    checkServerIdentity: (_name, certificate) =>
      tls.checksName ? checkServerIdentity(host, certificate) : undefined,
  };
}

/** The protocol's own request, which needs no login and no free connection slot, and which poolers pass on. */
async function sendCancel({ address, login }: Route, client: pg.Client): Promise<void> {
  const { processID, secretKey } = BackendKey.parse(client);
  const request = Buffer.alloc(16);
  [16, CANCEL_REQUEST_CODE, processID, secretKey].forEach((word, at) => request.writeInt32BE(word, 4 * at));
  const socket = connect({ host: address, port: login.port, signal: AbortSignal.timeout(GOODBYE_MS) });
  socket.write(request);
  await once(socket.resume(), 'close');
}
