import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { isRoot, postgresAccount } from './account.js';

/** The first with `client_connection_check_interval`. */
export const OLDEST_POSTGRES = 14;
/** The first whose XRANGE takes an exclusive start, with which the event log is read. */
export const OLDEST_REDIS = '6.2';

/** Root's own cache is closed to the account that runs PostgreSQL. */
export const CACHE = isRoot
  ? '/var/cache/toolyard'
  : join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'toolyard');

/** Marks an environment in the cache whose installation ran to its end. */
export const INSTALLED_MARK = '.installed';

const byVersion = new Intl.Collator('en', { numeric: true }).compare;

export const isRecentRedis = (version: string): boolean => byVersion(version, OLDEST_REDIS) >= 0;

const pathFolders = (): string[] => (process.env.PATH ?? '').split(delimiter).filter(Boolean);

function subfolders(parent: string, name: RegExp): string[] {
  const names = existsSync(parent) ? readdirSync(parent).filter((each) => name.test(each)) : [];
  return names.sort((a, b) => byVersion(b, a)).map((each) => join(parent, each));
}

/** Every copy of a program: on PATH, where Debian, Red Hat and Homebrew keep versions, and in our cache. */
export function copiesOf(program: string): string[] {
  const prefixes = [
    ...subfolders('/usr/lib/postgresql', /^\d+$/),
    ...subfolders('/usr', /^pgsql-\d+$/),
    ...['/opt/homebrew', '/usr/local', '/home/linuxbrew/.linuxbrew'].flatMap((homebrew) =>
      subfolders(join(homebrew, 'opt'), /^(postgresql|redis|valkey)(@|$)/),
    ),
    ...subfolders(CACHE, /./).filter((prefix) => existsSync(join(prefix, INSTALLED_MARK))),
  ];
  return [...pathFolders(), ...prefixes.map((prefix) => join(prefix, 'bin'))]
    .map((folder) => resolve(folder, program))
    .filter((path) => existsSync(path));
}

export function onPath(program: string): boolean {
  return pathFolders().some((folder) => existsSync(join(folder, program)));
}

/** The folder that holds `postgres` and `initdb`, of the given major version if there is one. */
export function findPostgres(major?: number): string | undefined {
  const account = postgresAccount();
  const postgres = copiesOf('postgres').find((path) => {
    if (!existsSync(join(dirname(path), 'initdb'))) return false;
    const { stdout } = spawnSync(path, ['--version'], { ...account, cwd: '/', encoding: 'utf8' });
    const found = Number(/\(PostgreSQL\) (\d+)/.exec(stdout)?.[1]);
    return major === undefined ? found >= OLDEST_POSTGRES : found === major;
  });
  return postgres && dirname(postgres);
}

export function findRedis(): string | undefined {
  return [...copiesOf('redis-server'), ...copiesOf('valkey-server')].find((path) => {
    const { stdout } = spawnSync(path, ['--version'], { encoding: 'utf8' });
    return isRecentRedis(/ v=(\S+)/.exec(stdout)?.[1] ?? '');
  });
}
