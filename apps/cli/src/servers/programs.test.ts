import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import * as prompt from '../terminal/prompt.js';
import { installOnSystem } from './install.js';
import { findRedis } from './programs.js';

vi.mock('./account.js', () => ({ isRoot: false }));

const home = mkdtempSync(join(tmpdir(), 'toolyard-programs-'));
afterEach(() => vi.unstubAllEnvs().restoreAllMocks());
afterAll(() => rmSync(home, { recursive: true }));

function script(name: string, body: string) {
  const path = join(home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

test('a Redis that is too old is passed over for a later one', () => {
  const copies = ['6.0.16', '10.0.1'].map((version) =>
    script(`${version}/redis-server`, `echo "Redis server v=${version} sha=00000000:0 bits=64"`),
  );
  vi.stubEnv('PATH', copies.map(dirname).join(':'));
  expect(findRedis()).toBe(copies[1]);
});

test("apt-get is told to ask nothing, though sudo drops the caller's environment", async () => {
  const log = join(home, 'apt.log');
  script('bin/apt-get', `echo "$DEBIAN_FRONTEND $1" >> '${log}'`);
  script('bin/env', 'exec /usr/bin/env "$@"');
  script('bin/sudo', 'shift; exec /usr/bin/env -i "PATH=$PATH" "$@"');
  vi.stubEnv('PATH', join(home, 'bin'));
  await installOnSystem({ apt: 'postgresql', brew: 'postgresql' });
  expect(readFileSync(log, 'utf8')).toBe('noninteractive update\nnoninteractive install\n');
});

test('at a terminal nothing is installed without a yes, unless the caller says not to ask', async () => {
  const log = script('brew.log', '');
  vi.stubEnv('PATH', dirname(script('mac/brew', `echo "$@" >> '${log}'`)));
  vi.spyOn(prompt, 'isInteractive').mockReturnValue(true);
  vi.spyOn(prompt, 'confirm').mockResolvedValue(false);
  await installOnSystem({ apt: 'declined', brew: 'declined' });
  await installOnSystem({ apt: 'unasked', brew: 'unasked' }, { asks: false });
  expect(readFileSync(log, 'utf8').match(/install .*/g)).toEqual(['install unasked']);
});
