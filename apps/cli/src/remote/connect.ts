import { Toolyard } from '@toolyard/client';
import { loadSettings, readVariables } from '@toolyard/platform/settings';
import { DataDir } from '../local/data-dir.js';
import { recall } from '../local/remembered.js';
import { UsageError } from '../usage-error.js';
import { findWorkspace } from './workspace.js';

export interface ConnectOptions {
  url?: string;
  key?: string;
  /** A name or an id. */
  workspace?: string;
}

interface LocalInstall {
  url: string;
  user?: string;
  admin?: string;
}

/** As `user` it works in the chosen workspace. `account` is the same user, for what belongs to no workspace. */
export async function connect(options: ConnectOptions, as: 'user' | 'account' | 'admin'): Promise<Toolyard> {
  const toolyard = await findGateway(options, as === 'admin' ? 'admin' : 'user');
  const wanted = options.workspace ?? (readVariables().TOOLYARD_WORKSPACE || undefined);
  if (as !== 'user' || wanted === undefined) return toolyard;
  return toolyard.inWorkspace((await findWorkspace(toolyard, wanted)).id);
}

/** The options come first, then the environment and `.env`, then what runs on this machine. */
async function findGateway(options: ConnectOptions, role: 'user' | 'admin'): Promise<Toolyard> {
  const variables = readVariables();
  const keyName = role === 'admin' ? 'ADMIN_KEY' : 'TOOLYARD_KEY';
  const given = options.url ?? (variables.TOOLYARD_URL || undefined);
  if (given !== undefined && !(/^https?:\/\//.test(given) && URL.canParse(given))) {
    throw new UsageError(`"${given}" is not an http:// or https:// URL.`);
  }
  const key = options.key ?? (variables[keyName] || undefined);
  if (given && key) return client(given, key);

  const { env } = loadSettings(variables);
  const local = env.DATABASE_URL ? undefined : await findInstall(env.DATA_DIR, Boolean(variables.DATA_DIR));
  const url =
    given ?? local?.url ?? `http://${env.HOST.includes(':') ? `[${env.HOST}]` : env.HOST}:${env.PORT}`;
  // This machine's keys go to this machine's gateway and to no other.
  const token = key ?? (local && new URL(url).origin === new URL(local.url).origin ? local[role] : undefined);
  if (token) return client(url, token);
  throw new Error(
    given || local || env.DATABASE_URL
      ? `There is no key for ${url}. Set ${keyName}, or pass --key.`
      : `Toolyard is not running here. Run \`toolyard start\`, or set TOOLYARD_URL and ${keyName}.`,
  );
}

function client(url: string, key: string): Toolyard {
  const token = key.trim();
  if (!/^[ -~]+$/.test(token)) throw new UsageError('The key is empty, or has a character that no key has.');
  return new Toolyard({ url, token, maxRetries: 2 });
}

/** The install of DATA_DIR, else the one that this user started last. */
async function findInstall(path: string, only: boolean): Promise<LocalInstall | undefined> {
  const latest = only ? undefined : recall('data-dir');
  for (const dataDir of (latest ? [path, latest] : [path]).map((each) => new DataDir(each))) {
    const { url, variables } = (await dataDir.holder()) ?? {};
    if (url) return { url, user: dataDir.keys.read()?.first_user, admin: variables?.ADMIN_KEY };
  }
  return undefined;
}
