import { spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { confirm, isInteractive } from '../terminal/prompt.js';
import { isRoot } from './account.js';
import {
  CACHE,
  findPostgres,
  findRedis,
  INSTALLED_MARK,
  OLDEST_POSTGRES,
  OLDEST_REDIS,
  onPath,
} from './programs.js';

interface SystemPackages {
  apt: string;
  brew: string;
}

interface Program {
  title: string;
  /** The setting that names a server of one's own instead. */
  setting: string;
  packages: SystemPackages & { conda: string };
  find: () => string | undefined;
}

/** A data folder opens only with the major version that made it. */
export function providePostgres(major?: number): Promise<string> {
  return provide({
    title: major
      ? `PostgreSQL ${major}, which made the existing data,`
      : `PostgreSQL ${OLDEST_POSTGRES} or later`,
    setting: 'DATABASE_URL',
    packages: major
      ? { conda: `postgresql=${major}`, apt: `postgresql-${major}`, brew: `postgresql@${major}` }
      : { conda: 'postgresql', apt: 'postgresql', brew: 'postgresql@17' },
    find: () => findPostgres(major),
  });
}

export function provideRedis(): Promise<string> {
  return provide({
    title: `Redis ${OLDEST_REDIS} or later`,
    setting: 'REDIS_URL',
    packages: { conda: 'valkey-server', apt: 'redis-server', brew: 'redis' },
    find: findRedis,
  });
}

async function provide(program: Program): Promise<string> {
  const { title, setting, packages, find } = program;
  const present = find();
  if (present) return present;

  console.error(`${title} is not installed.`);
  if (!installInCache(packages.conda)) await installOnSystem(packages);
  const installed = find();
  if (installed) return installed;
  throw new Error(
    [
      `${title} is needed. Set ${setting} to a server of your own, or install it and try again:`,
      `  Debian, Ubuntu:  sudo apt-get install ${packages.apt}`,
      `  macOS:           brew install ${packages.brew}`,
      "If your system lacks that version, put micromamba on PATH, and Toolyard fetches conda-forge's build.",
    ].join('\n'),
  );
}

function installInCache(spec: string): boolean {
  if (!onPath('micromamba')) return false;
  const prefix = join(CACHE, spec.replace('=', '-'));
  console.error(`Installing ${spec} from conda-forge into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  if (!run(['micromamba', 'create', '--yes', '--quiet', '--prefix', prefix, ...channel, spec])) return false;
  writeFileSync(join(prefix, INSTALLED_MARK), '');
  return true;
}

/** With `asks`, someone at a terminal has to agree first. */
export async function installOnSystem(packages: SystemPackages, { asks = true } = {}): Promise<void> {
  const commands = systemCommands(packages);
  if (commands.length === 0) return;
  console.error(`To install it as a system package: ${commands.map((words) => words.join(' ')).join('; ')}`);
  if (asks && isInteractive() && !(await confirm('Run that now?'))) return;
  // One unreachable source fails `apt-get update`, while the others may still serve the package.
  for (const command of commands) run(command);
}

function systemCommands({ apt, brew }: SystemPackages): string[][] {
  if (onPath('apt-get') && (isRoot || onPath('sudo'))) {
    const sudo = isRoot ? [] : isInteractive() ? ['sudo'] : ['sudo', '-n'];
    // Set after sudo, which drops the caller's environment.
    const aptGet = [...sudo, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get'];
    // Without --no-remove, a package that conflicts with one of the user's would replace it.
    const install = ['install', '-y', '-qq', '--no-install-recommends', '--no-remove'];
    // A machine that has just started may still be installing its own updates.
    const waitForLock = ['-o', 'DPkg::Lock::Timeout=120'];
    return [
      [...aptGet, 'update', '-qq'],
      [...aptGet, ...install, ...waitForLock, ...apt.split(' ')],
    ];
  }
  return onPath('brew') ? [['brew', 'install', brew]] : [];
}

function run([command = '', ...args]: string[]): boolean {
  return spawnSync(command, args, { stdio: ['inherit', 2, 2] }).status === 0;
}
