import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tether } from '../../apps/cli/src/servers/tether.js';
import { CLI } from '../support/build.js';
import { Inbox } from '../support/inbox.js';
import { BASE_ENV, type Env, NODE_FLAGS } from '../support/role-process.js';

export interface CommandOptions {
  cwd: string;
  env?: Env;
  /** Standard input stays open, and the command takes its three streams for a terminal. */
  terminal?: boolean;
  input?: string;
}

const AS_TERMINAL = `data:text/javascript,${encodeURIComponent(`
  import { WriteStream } from 'node:tty';
  const { hasColors, getColorDepth } = WriteStream.prototype;
  for (const stream of [process.stdin, process.stdout, process.stderr]) {
    Object.assign(stream, { isTTY: true, columns: 80, hasColors, getColorDepth });
  }`)}`;

/** Runs the built `toolyard`. What it remembers for later commands stays under `cwd`, unless `env` says otherwise. */
export function launch(args: string[], { cwd, env, terminal, input }: CommandOptions) {
  const child = spawn(
    process.execPath,
    [...NODE_FLAGS, ...(terminal ? ['--import', AS_TERMINAL] : []), CLI, ...args],
    {
      cwd,
      env: { ...BASE_ENV, TERM: 'xterm', XDG_STATE_HOME: cwd, ...env },
    },
  );
  tether(child, 'KILL');
  if (!terminal) child.stdin.end(input);
  const printed = { stdout: '', stderr: '' };
  const pieces = new Inbox();
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      printed[name] += text;
      pieces.add(text);
    });
  }
  const ended = once(child, 'close').then(([code]) => {
    pieces.end(`Exited with ${code}`);
    return { code, ...printed };
  });
  return {
    child,
    printed,
    ended,
    type: (keys: string) => child.stdin.write(keys),
    /** Waits until the output has this text so many times. */
    shows: (text: string, times = 1) =>
      pieces.waitFor(() => pieces.items.join('').split(text).length > times, { timeoutMs: 55_000 }),
  };
}
