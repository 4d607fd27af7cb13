import { Client } from 'pg';
import type { Mariadb } from './mariadb.js';
import { randomName, sharedServers } from './servers.js';

/** A company's own database, for a source to connect to. Its name is also that of its login, which can only read. */
export interface SourceDatabase {
  name: string;
  password: string;
  url: string;
  adminUrl: string;
  /** As the administrator. Several statements may come at once. */
  sql(text: string, values?: unknown[]): Promise<any>;
  drop: () => Promise<void>;
}

/** The setting with which a cluster may reach them. */
export const LOCAL_SOURCES = { OUTBOUND_ALLOW: '127.0.0.0/8, ::1' };

const newLogin = () => ({ name: `shop_${randomName()}`, password: `pw${randomName()}` });
const urlOf = (base: string, parts: Partial<URL>) => Object.assign(new URL(base), parts).href;

/** On the run's shared server. The login can read whatever the administrator creates, now or later. */
export async function createPostgresSource(schemaSql: string): Promise<SourceDatabase> {
  const { name, password } = newLogin();
  const { databaseUrl } = sharedServers();
  const onServer = async (...statements: string[]) => {
    const server = new Client(databaseUrl);
    await server.connect();
    for (const text of statements) await server.query(text);
    await server.end();
  };
  await onServer(`CREATE ROLE ${name} LOGIN PASSWORD '${password}'`, `CREATE DATABASE ${name}`);
  const adminUrl = urlOf(databaseUrl, { pathname: name });
  const admin = new Client(adminUrl);
  await admin.connect();
  await admin.query(`
    ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO ${name};
    ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO ${name};
    ${schemaSql}`);
  return {
    name,
    password,
    url: urlOf(adminUrl, { username: name, password }),
    adminUrl,
    sql: async (text, values) => (await admin.query(text, values)).rows,
    async drop() {
      await admin.end();
      await onServer(`DROP DATABASE ${name} WITH (FORCE)`, `DROP ROLE ${name}`);
    },
  };
}

export async function createMysqlSource(server: Mariadb, schemaSql: string): Promise<SourceDatabase> {
  const { name, password } = newLogin();
  await server.sql(`
    CREATE DATABASE ${name}; CREATE USER ${name} IDENTIFIED BY '${password}'; GRANT SELECT ON ${name}.* TO ${name};
    USE ${name}; ${schemaSql}`);
  const adminUrl = urlOf(server.adminUrl, { pathname: name });
  return {
    name,
    password,
    url: urlOf(adminUrl, { username: name, password }),
    adminUrl,
    async sql(text, values) {
      await server.sql(`USE ${name}`);
      return server.sql(text, values);
    },
    drop: () => server.sql(`DROP DATABASE ${name}; DROP USER ${name}`),
  };
}
