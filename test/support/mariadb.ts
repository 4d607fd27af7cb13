import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { isRoot } from '../../apps/cli/src/servers/account.js';
import { installOnSystem } from '../../apps/cli/src/servers/install.js';
import { freePort } from '../../apps/cli/src/servers/ports.js';
import { copiesOf } from '../../apps/cli/src/servers/programs.js';
import { ServerProcess } from '../../apps/cli/src/servers/server-process.js';

/** Debian's `-core` packages hold the programs alone, and start no service. conda-forge has no MariaDB server. */
const PACKAGES = { apt: 'mariadb-server-core mariadb-client-core', brew: 'mariadb' };

function findMariadb() {
  const [installer] = copiesOf('mariadb-install-db');
  const server = installer && (copiesOf('mariadbd')[0] ?? join(dirname(installer), '../sbin/mariadbd'));
  return installer && server ? { installer, server } : undefined;
}

export async function provideMariadb() {
  if (process.env.TEST_MYSQL_URL || findMariadb()) return;
  console.error('MariaDB is not installed.');
  await installOnSystem(PACKAGES, { asks: !isRoot });
}

export type Mariadb = Awaited<ReturnType<typeof startMariadb>>;

/** A throwaway server on loopback, or the MySQL or MariaDB whose administrator TEST_MYSQL_URL names. */
export async function startMariadb(extraArguments: string[] = []) {
  const given = process.env.TEST_MYSQL_URL;
  if (given) return administer(given, async () => {});
  await provideMariadb();
  const programs = findMariadb();
  if (!programs)
    throw new Error(`These tests need MariaDB. Install it (Debian: ${PACKAGES.apt}), or set TEST_MYSQL_URL.`);
  const { installer, server } = programs;
  const folder = mkdtempSync(join(tmpdir(), 'toolyard-mariadb-'));
  const port = await freePort();
  const launch = (command: string, args: string[]) =>
    new ServerProcess({
      command,
      args: [
        '--no-defaults',
        `--datadir=${folder}/data`,
        `--tmpdir=${folder}`,
        '--innodb-log-file-size=8M',
        '--innodb-flush-method=nosync',
        '--innodb-flush-log-at-trx-commit=0',
        '--debug-no-sync',
        ...(isRoot ? ['--user=root'] : []),
        ...args,
      ],
      options: { cwd: folder },
      logFile: join(folder, 'log'),
      memoryMb: 2048,
    });
  await launch(installer, [
    '--auth-root-authentication-method=normal',
    '--skip-test-db',
    '--skip-name-resolve',
  ]).succeeded();
  const running = launch(server, [
    `--port=${port}`,
    '--bind-address=127.0.0.1',
    `--socket=${folder}/socket`,
    '--skip-name-resolve',
    '--character-set-server=utf8mb4',
    ...extraArguments,
  ]);
  return running.untilReady(() =>
    administer(`mysql://root@127.0.0.1:${port}`, async () => {
      await running.stop('SIGKILL');
      rmSync(folder, { recursive: true, force: true });
    }),
  );
}

async function administer(url: string, stopServer: () => Promise<void>) {
  const admin = await createConnection({ uri: url, multipleStatements: true });
  return {
    adminUrl: url,
    sql: async (text: string, values?: unknown[]) => (await admin.query(text, values))[0] as any,
    async stop() {
      await admin.end();
      await stopServer();
    },
  };
}
