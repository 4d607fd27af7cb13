// The built product with every role in one process and default settings, but for the rate limits.
// It takes DATABASE_URL, REDIS_URL, ADMIN_KEY and SECRET_KEY from the environment.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { WebSocket } from 'ws';

const PROJECT = fileURLToPath(new URL('../../../..', import.meta.url));

async function launch(cli, modelUrl) {
  const folder = mkdtempSync(join(tmpdir(), 'toolyard-bench-'));
  const logFile = join(folder, 'log');
  const settings = {
    OPENAI_BASE_URL: modelUrl,
    MODEL: 'scripted',
    PORT: '0',
    OPS_PORT: '0',
    RATE_LIMITS: 'requests=1000000',
  };
  const flags = process.env.BENCH_NODE_FLAGS?.split(' ') ?? [];
  const child = spawn(process.execPath, [...flags, cli, 'start'], {
    cwd: folder,
    env: { ...process.env, ...settings },
    stdio: ['ignore', openSync(logFile, 'w'), 'inherit'],
  });
  process.on('exit', () => {
    child.kill('SIGKILL');
    rmSync(folder, { recursive: true });
  });
  while (child.exitCode === null) {
    const url = /"url":"(.*?)".*"msg":"ready"/.exec(readFileSync(logFile, 'utf8'))?.[1];
    if (url) return { child, url };
    await sleep(100);
  }
  throw new Error(readFileSync(logFile, 'utf8'));
}

function createUser(cli, url) {
  const toolyard = (...args) =>
    execFileSync(process.execPath, [cli, ...args, '--url', url], { encoding: 'utf8', stdio: 'pipe' });
  const key = toolyard('user', 'add', 'bench').trim();
  toolyard('upload', '--key', key, fileURLToPath(new URL('../sales.csv', import.meta.url)));
  return key;
}

/** `toolyard:FOLDER` is the build in another checkout. */
export default async function start({ modelUrl, variant: checkout = PROJECT }) {
  const cli = join(checkout, 'dist/cli.js');
  const { child, url } = await launch(cli, modelUrl);
  const headers = { authorization: `Bearer ${createUser(cli, url)}` };
  const idle = [];

  async function connect() {
    const socket = new WebSocket(`${url.replace('http', 'ws')}/ws`, { headers });
    await once(socket, 'open');
    return socket;
  }

  return {
    pids: [child.pid, Number(process.env.BENCH_REDIS_PID)],
    // Each client has a socket of its own.
    async turn(query, onText) {
      const socket = idle.pop() ?? (await connect());
      await new Promise((resolve, reject) => {
        socket.removeAllListeners('message').on('message', (data) => {
          const frame = JSON.parse(data);
          if (frame.type === 'response') onText(frame.content);
          else if (frame.type === 'done') resolve();
          else if (frame.type === 'rejected' || frame.type === 'error')
            reject(new Error(JSON.stringify(frame)));
        });
        socket.send(JSON.stringify({ type: 'query', query }));
      });
      idle.push(socket);
    },
    async stop() {
      child.kill();
      await once(child, 'exit');
    },
  };
}
