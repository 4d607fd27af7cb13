// `npm run bench -- [NAME]` and `npm run eval -- FOLDER [NAME [OPTIONS]]`.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { shareNewServers, shareServers } from './servers.js';

export interface Invocation {
  /** It was asked for by name, and not as one of all. */
  named: boolean;
  flags: string[];
}

type Run = (folder: string, invocation: Invocation) => Promise<boolean | void>;
type Suite = Record<string, () => Promise<{ default: Run }>>;

const benchmarks: Suite = import.meta.glob<any>('../bench/*.bench.ts');
const evaluations: Suite = import.meta.glob<any>('../eval/*.eval.ts');

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

const [kind, ...args] = process.argv.slice(2);
const firstFlag = args.findIndex((arg) => arg.startsWith('--'));
const flags = firstFlag === -1 ? [] : args.splice(firstFlag);
// npm runs a script in the package's folder, and tells it where the user was.
const folder = kind === 'eval' ? resolve(process.env.INIT_CWD ?? '.', args[0] ?? '') : '';
if (kind === 'eval' && !(args.shift() && existsSync(folder))) {
  refuse('Name the folder of the evaluation data: npm run eval -- FOLDER [NAME]');
}

const all = Object.entries(kind === 'eval' ? evaluations : benchmarks).map(([path, load]) => ({
  name: basename(path, `.${kind}.ts`),
  load,
}));
if (flags.length > 0 && args.length !== 1) refuse(`Put one name before ${flags[0]}.`);
const unknown = args.find((wanted) => !all.some(({ name }) => name === wanted));
if (unknown) refuse(`There is no "${unknown}". Choose from: ${all.map(({ name }) => name).join(', ')}`);

// A benchmark pays for fsync, as production does, so it never borrows the tests' servers.
const stopServers = await (kind === 'eval' ? shareServers() : shareNewServers({ durable: true }));
const failed = [];
for (const { name, load } of all.filter((each) => args.length === 0 || args.includes(each.name))) {
  console.log(`\n== ${name}`);
  try {
    if ((await (await load()).default(folder, { named: args.length > 0, flags })) === false)
      failed.push(name);
  } catch (error) {
    console.error(error);
    failed.push(name);
  }
}
await stopServers();
if (failed.length > 0) console.error(`\nFailed: ${failed.join(', ')}`);
process.exit(failed.length > 0 ? 1 : 0);
