import { relative } from 'node:path';
import { Toolyard, ToolyardError } from '@toolyard/client';
import { modelNames, OFFLINE_MODEL, packagePath, type Settings } from '@toolyard/platform';
import { stdout } from '../terminal/output.js';
import type { DataDir } from './data-dir.js';
import { remember } from './remembered.js';

/** Lets the other commands find this install, and tells a newcomer what to try. */
export async function welcome(url: string, dataDir: DataDir, settings: Settings): Promise<void> {
  const key = await firstUserKey(url, dataDir, settings.require('ADMIN_KEY'));
  // A first user who is suspended gets no link, which is no reason not to start.
  const link = await new Toolyard({ url, token: key }).signInLink().catch(() => url);
  dataDir.announce({ url });
  remember('data-dir', dataDir.path);

  const model = modelNames(settings)[0]?.name;
  const offline = 'none, so a rule-based planner answers; set OPENAI_BASE_URL and MODEL to use one';
  const sample = relative('.', packagePath('examples', 'samples', 'sales.csv'));
  stdout.line(`
${stdout.style('bold', `Toolyard is running at ${url}`)}

  Console   ${stdout.style('cyan', link)}
            (it works once, for 15 minutes; \`npx toolyard link\` prints another)
  API key   ${key}
  Model     ${model === OFFLINE_MODEL ? offline : model}
  Data      ${dataDir.path} (the admin key is in keys.json)

Open the console, or try this in another terminal:

  npx toolyard upload ${shellWord(sample)}
  npx toolyard ask "total amount by region"

Ctrl-C stops it.
`);
}

/** The first user stays the same across restarts, unless an admin has deleted them or revoked their key. */
async function firstUserKey(url: string, dataDir: DataDir, adminKey: string): Promise<string> {
  const keys = dataDir.provideKeys();
  if (keys.first_user && !(await isRevoked(url, keys.first_user))) return keys.first_user;
  // The first user is the operator, who may let colleagues in.
  const { api_key } = await new Toolyard({ url, token: adminKey }).createUser({
    name: 'me',
    invites_newcomers: true,
  });
  dataDir.keys.write({ ...keys, first_user: api_key });
  return api_key;
}

function isRevoked(url: string, token: string): Promise<boolean> {
  return new Toolyard({ url, token }).me().then(
    () => false,
    (error: unknown) => error instanceof ToolyardError && error.status === 401,
  );
}

function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
