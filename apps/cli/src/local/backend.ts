import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadSettings, logger, readVariables, type Settings, type Variables } from '@toolyard/platform';
import { PrivatePostgres } from '../servers/postgres.js';
import { PrivateRedis } from '../servers/redis.js';
import { DataDir } from './data-dir.js';

type Need = 'DATABASE_URL' | 'REDIS_URL';
type PrivateServer = PrivatePostgres | PrivateRedis;

/** Its users can then reach this machine's ports anyway, so they may connect a database on one. */
function servesThisMachineAlone({ env }: Settings): boolean {
  const isLoopback = (host: string): boolean => /^(localhost|127\.[\d.]+|\[?::1\]?)$/.test(host);
  return isLoopback(env.HOST) && (!env.PUBLIC_URL || isLoopback(new URL(env.PUBLIC_URL).hostname));
}

/** The settings, completed by private servers wherever they name none. */
export class Backend {
  private stopping = false;

  private constructor(
    readonly settings: Settings,
    /** Set when the database is the private one. */
    readonly dataDir?: DataDir,
    private readonly servers: PrivateServer[] = [],
  ) {}

  static async start(needs: Need[]): Promise<Backend> {
    const variables = readVariables();
    const settings = loadSettings(variables);
    const { env } = settings;
    if (needs.every((name) => env[name])) return new Backend(settings);

    const dataDir = new DataDir(env.DATA_DIR);
    await dataDir.lock();
    const keys = dataDir.provideKeys();
    const servers: PrivateServer[] = [];
    const supplied: Variables = {};
    if (!env.DATABASE_URL) {
      const postgres = await PrivatePostgres.prepare({
        folder: join(dataDir.path, 'postgres'),
        superuserPassword: keys.postgres_superuser,
        ownerPassword: keys.postgres_owner,
        durable: true,
      });
      servers.push(postgres);
      supplied.DATABASE_URL = postgres.url;
      supplied.ADMIN_KEY = env.ADMIN_KEY ?? keys.ADMIN_KEY;
      supplied.SECRET_KEY = env.SECRET_KEY ?? keys.SECRET_KEY;
      if (!env.OUTBOUND_ALLOW && servesThisMachineAlone(settings))
        supplied.OUTBOUND_ALLOW = '127.0.0.0/8, ::1';
    }
    if (!env.REDIS_URL && needs.includes('REDIS_URL')) {
      const folder = join(dataDir.path, 'redis');
      const redis = await PrivateRedis.prepare({ folder, password: keys.redis, durable: true });
      servers.push(redis);
      supplied.REDIS_URL = redis.url;
    }
    await Promise.all(servers.map((server) => server.start()));
    dataDir.announce({ variables: supplied });
    const completed = loadSettings({ ...variables, ...supplied });
    return new Backend(completed, env.DATABASE_URL ? undefined : dataDir, servers);
  }

  /** For a short command: borrows the servers of a running `toolyard start`, or starts its own. */
  static async use<Result>(needs: Need[], body: (backend: Backend) => Promise<Result>): Promise<Result> {
    const backend = (await Backend.borrow(needs)) ?? (await Backend.start(needs));
    return body(backend).finally(() => backend.stop());
  }

  private static async borrow(needs: Need[]): Promise<Backend | undefined> {
    const variables = readVariables();
    const { env } = loadSettings(variables);
    if (needs.every((name) => env[name])) return undefined;
    const dataDir = new DataDir(env.DATA_DIR);
    const supplied = (await dataDir.holder())?.variables;
    if (!supplied) return undefined;
    if (env.DATABASE_URL) return new Backend(loadSettings({ ...variables, REDIS_URL: supplied.REDIS_URL }));
    return new Backend(loadSettings({ ...variables, ...supplied }), dataDir);
  }

  /** Starts a private server again whenever it ends. Rejects if one can't be started. */
  async supervise(): Promise<never> {
    await Promise.all(
      this.servers.map(async (server) => {
        for (;;) {
          const report = await server.ended;
          if (this.stopping) return;
          logger.error(report);
          // The children of a killed PostgreSQL hold its shared memory until they notice.
          await sleep(1000);
          if (!this.stopping) await server.start();
        }
      }),
    );
    return new Promise(() => {});
  }

  async stop(): Promise<void> {
    this.stopping = true;
    await Promise.all(this.servers.map((server) => server.stop()));
  }
}
