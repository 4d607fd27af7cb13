import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { root } from './stamps.mjs';

const TSC = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');

/** Writes the declarations of libs/client, and of the contracts that they refer to, under `dir`. */
export function emitClientTypes(dir) {
  const config = join(root, 'libs/client/tsconfig.types.json');
  execFileSync(process.execPath, [TSC, '-p', config, '--outDir', dir], { stdio: ['ignore', 2, 2] });
  for (const name of readdirSync(dir, { recursive: true }).filter((each) => each.endsWith('.d.ts'))) {
    const file = join(dir, name);
    const contracts = relative(dirname(file), join(dir, 'contracts/src/index.js'));
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll('@toolyard/contracts', contracts));
  }
}
