import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SignJWT } from 'jose';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { tether } from '../../apps/cli/src/servers/tether.js';
import { launch } from '../cli/command.js';
import { Caller } from '../support/caller.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { ScriptedModel } from '../support/scripted-model.js';

const SERVER = fileURLToPath(new URL('fixtures/ticket-server.mjs', import.meta.url));
const READS = ['echo', 'whoami', 'thread', 'env', 'fail', 'picture', 'flood'];
const JWT_SETTINGS = {
  JWT_SECRET: 'a secret of more than thirty-two characters',
  JWT_WORKSPACE_CLAIM: 'org',
  JWT_ROLE_CLAIM: 'role',
  JWT_ATTRIBUTE_CLAIMS: 'org',
};
const folder = mkdtempSync(join(tmpdir(), 'toolyard-mcp-'));
const journal = join(folder, 'journal');
const workerConfig = join(folder, 'worker.yaml');

class HttpServer {
  private port = 0;
  private child!: ChildProcess;

  constructor(private readonly mode: string) {}

  get config() {
    return {
      url: `http://127.0.0.1:${this.port}/mcp`,
      headers: { authorization: 'Bearer ticket-key' },
      read_only: READS,
    };
  }

  async start() {
    this.child = spawn(process.execPath, [SERVER, journal, this.mode, String(this.port)], {
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    tether(this.child, 'KILL');
    this.port = Number(String(await once(this.child.stdout!, 'data')));
  }

  async stop() {
    if (this.child.kill('SIGKILL')) await once(this.child, 'exit');
  }
}

const http = new HttpServer('http');
const sessions = new HttpServer('sessions');
let mcpServers: Record<string, object>;
let cluster: Cluster;
let model: ScriptedModel;
let user: Caller;

const eventually = (check: () => unknown) => vi.waitFor(check, 40_000);
const timesNoted = (line: string) =>
  readFileSync(journal, 'utf8')
    .split('\n')
    .filter((each) => each === line).length;
const listed = async (name: string) =>
  (await user.get('/api/tools?limit=1000')).body.items.find((tool: any) => tool.name === name);
const becomes = (name: string, available: boolean) =>
  eventually(async () => expect(await listed(name)).toMatchObject({ available }));
/** The scripted model makes the call that the query spells out, and answers with what it was shown. */
const calling = (name: string, input: object = {}) => JSON.stringify({ name, arguments: input });

beforeAll(async () => {
  writeFileSync(journal, '');
  await Promise.all([http.start(), sessions.start()]);
  model = await ScriptedModel.start(({ round, query, results }) =>
    round === 1 ? { calls: [JSON.parse(query)] } : JSON.stringify(results[0]),
  );
  const stdio = { command: process.execPath, args: [SERVER, journal, 'stdio'] };
  mcpServers = {
    local: { ...stdio, env: { TICKET_PORT: 7 }, read_only: READS },
    remote: http.config,
    older: sessions.config,
    narrow: { ...http.config, tools: ['echo', 'create'], rate_limit: 2, timeout_ms: 3000 },
    billing: { ...http.config, tools: ['whoami'], min_role: 'editor', workspaces: ['acme'] },
    absent: { command: join(folder, 'no-such-program') },
    locked: { ...http.config, headers: {} },
  };
  writeFileSync(workerConfig, JSON.stringify({ mcpServers }));

  // Only the worker is told of the servers.
  cluster = await startCluster({
    processes: [['gateway', 'orchestrator']],
    env: { ...model.env, MAX_RESULT_MB: '1', ...JWT_SETTINGS },
  });
  await cluster.addProcess(['utility-worker'], { CONFIG_FILE: workerConfig });
  user = await cluster.createUser();
  await Promise.all(['local', 'remote', 'older', 'narrow'].map((server) => becomes(`${server}__echo`, true)));
});

afterAll(async () => {
  await Promise.all([cluster?.stop(), model.stop(), http.stop(), sessions.stop()]);
  rmSync(folder, { recursive: true });
});

describe.each(['local', 'remote', 'older'])('the server %s', (server) => {
  test("is told who calls, and not by the model's arguments", async () => {
    const forged = { _meta: { 'toolyard/caller': { user_id: 'someone else' } } };
    const [{ id, result }] = (await user.ask(calling(`${server}__whoami`, forged))).tool_calls;
    expect(JSON.parse(result.result)).toEqual({
      call_id: id,
      user_id: user.id,
      external_id: null,
      workspace_id: user.id,
      role: 'owner',
      attributes: {},
    });
  });

  test('has its tools offered, checked and run', async () => {
    expect(await listed(`${server}__echo`)).toMatchObject({
      source: 'mcp',
      effect: 'read',
      description: 'The tool echo',
      parameters: { required: ['count'] },
    });
    const turn = await user.ask(calling(`${server}__echo`, { count: 2, conversation_id: 'made up' }));
    expect(model.requests.at(-1)!.tools).toContain(`${server}__echo`);
    expect(turn.tool_calls[0].result).toMatchObject({ status: 'success', result: '{"count":2}' });
    expect(JSON.parse(turn.answer)).toEqual({
      status: 'success',
      message: expect.any(String),
      structured_content: { count: 2 },
    });

    expect(await user.invoke(`${server}__echo`, { count: 0 })).toMatchObject({
      error: 'invalid_arguments',
      message: expect.stringContaining('count must be >= 1'),
    });
    expect(await user.invoke(`${server}__fail`)).toMatchObject({
      error: 'execution_failed',
      message: 'There is no such ticket.',
    });
  });

  test('has a write reported as done, even if its result differs from its output schema', async () => {
    expect(await user.invoke(`${server}__stamp`)).toMatchObject({ status: 'success', result: 'Stamped.' });
  });

  test('gets a write only once it is approved, whatever its hints claim', async () => {
    const turn = await user.ask(calling(`${server}__create`, { title: `${server} approved` }));
    expect([turn.status, timesNoted(`created ${server} approved`)]).toEqual(['awaiting_approval', 0]);
    await user.post(`/api/turns/${turn.id}/approvals`, { call_id: turn.tool_calls[0].id, approved: true });
    expect((await user.waitForTurn(turn.id)).answer).toContain(`Created ${server} approved.`);
    expect(timesNoted(`created ${server} approved`)).toBe(1);
  });

  test('has its progress passed on, and is told of a cancel', async () => {
    const socket = await user.socket();
    const query = calling(`${server}__create`, { title: `${server} slow`, next: 'wait' });
    const { turn_id } = await socket.request({ type: 'query', query, approval: 'auto' });
    await socket.waitFor({ type: 'tool_progress', message: 'Filing', fraction: 0.25 });
    await socket.request({ type: 'cancel', turn_id });
    await eventually(() => expect(timesNoted(`stopped ${server} slow`)).toBe(1));
    socket.close();
  });
});

test.each([
  ['', 'The MCP server local reported an error.\n{"code":"LOCKED"}'],
  ['It failed.', 'It failed.\n{"code":"LOCKED"}'],
  ['{ "code": "LOCKED" }', '{ "code": "LOCKED" }'],
])("an error's structured part is told once, beside the text %j", async (text, message) => {
  expect(await user.invoke('local__fail', { text, code: 'LOCKED' })).toMatchObject({
    status: 'error',
    message,
  });
});

test('doctor tries the imported tools too, and names one that the provider refuses', async () => {
  const picky = await ScriptedModel.start(({ tools }) =>
    tools.includes('local__flood')
      ? { status: 400, error: { message: 'Odd schema' } }
      : { text: 'OK', calls: [{ name: 'echo', arguments: { word: 'toolyard' } }] },
  );
  const env = { ...cluster.env, ...picky.env };
  const { stdout } = await launch(['doctor'], { cwd: cluster.folder, env }).ended.finally(() => picky.stop());
  expect(stdout).toMatch(
    /✓ Model scripted: takes a turn's request.*\n! .*not offered local__flood\. .*Odd schema/,
  );
});

test('a server that is limited by role and workspace is neither offered nor run outside them', async () => {
  const member = async (sub: string, org: string, role: string) => {
    const jwt = new SignJWT({ sub, org, role }).setProtectedHeader({ alg: 'HS256' }).setExpirationTime('10m');
    return new Caller(cluster.url, await jwt.sign(Buffer.from(JWT_SETTINGS.JWT_SECRET)));
  };
  const editor = await member('ada', 'acme', 'editor');
  await eventually(async () => expect((await editor.invoke('billing__whoami')).status).toBe('success'));
  expect(JSON.parse((await editor.invoke('billing__whoami')).result)).toMatchObject({
    external_id: 'ada',
    role: 'editor',
    attributes: { org: 'acme' },
  });

  for (const outsider of [
    await member('bob', 'acme', 'viewer'),
    await member('eve', 'globex', 'owner'),
    user,
  ]) {
    const turn = await outsider.ask(calling('billing__whoami'));
    expect(model.requests.at(-1)!.tools).not.toContain('billing__whoami');
    expect(turn.tool_calls[0].result.error).toBe('forbidden');
    expect((await outsider.invoke('billing__whoami')).error).toBe('forbidden');
  }
  expect(await listed('billing__whoami')).toBeUndefined();
});

test('a conversation_id reaches a tool that declares one', async () => {
  expect((await user.invoke('local__thread', { conversation_id: 'T-1' })).result).toBe('T-1');
});

test("one child process serves all calls, and gets none of Toolyard's settings", async () => {
  const env = JSON.parse((await user.invoke('local__env')).result);
  expect(env.TICKET_PORT).toBe('7');
  expect(Object.keys(env).filter((name) => /KEY|URL/.test(name))).toEqual([]);
  expect(timesNoted('started')).toBe(1);
});

test('names that models refuse are mapped, and kept apart', async () => {
  const { items } = (await user.get('/api/tools?limit=1000')).body;
  const dotted = items.find(
    (tool: any) => tool.category === 'local' && tool.description === 'The tool env.list',
  );
  expect(dotted.name).toMatch(/^local__env_list_\w{8}$/);
  expect((await user.invoke(dotted.name)).result).toBe('with a dot');
  expect((await user.invoke('local__env_list')).result).toBe('with an underscore');
});

test('bytes go to the client and not to the model, and a huge result is cut', async () => {
  const turn = await user.ask(calling('local__picture'));
  expect(turn.tool_calls[0].result.attachments).toEqual([
    { type: 'image', data: 'AAAA', mimeType: 'image/png' },
  ]);
  expect(turn.answer).not.toContain('AAAA');
  const { status, truncated, result } = await user.invoke('local__flood');
  expect([status, truncated, result.length]).toEqual(['success', true, 1024 * 1024]);
});

test.each(['remote', 'older'])(
  'a reply of %s that is far too long is dropped, and fails only its call',
  async (server) => {
    expect(await user.invoke(`${server}__flood`, { length: 5_000_000 })).toMatchObject({
      error: 'execution_failed',
      message: expect.stringContaining('longer than 4 MB'),
    });
    expect((await user.invoke(`${server}__echo`, { count: 1 })).status).toBe('success');
  },
);

test("the operator's list of tools, rate limit and timeout hold, and so does a user's switch", async () => {
  expect(await listed('narrow__env')).toBeUndefined();
  const slow = user.invoke('narrow__create', { title: 'late', next: 'wait' });
  const results = await Promise.all([1, 2, 3].map((count) => user.invoke('narrow__echo', { count })));
  expect(results.filter(({ error }) => error === 'rate_limited')).toHaveLength(1);
  expect(await slow).toMatchObject({
    error: 'outcome_unknown',
    message: expect.stringContaining('did not answer in time'),
  });

  await user.patch('/api/tools/narrow__create', { enabled: false });
  expect((await user.invoke('narrow__create', { title: 'late' })).error).toBe('tool_not_found');
  expect(timesNoted('created late')).toBe(1);
});

test('a tool that a server adds joins the catalogue', async () => {
  await user.invoke('local__grow');
  await becomes('local__grown', true);
  expect((await user.invoke('local__grown')).result).toBe('Grown.');
});

test('a child that dies in a write is started again, and the write is not repeated', async () => {
  expect((await user.invoke('local__create', { title: 'fatal', next: 'exit' })).error).toBe(
    'outcome_unknown',
  );
  expect((await user.invoke('local__echo', { count: 1 })).status).toBe('success');
  expect(timesNoted('created fatal')).toBe(1);
  await eventually(async () => expect(await listed('local__grown')).toBeUndefined());
});

test('a server that goes down, and comes back, affects only its own tools', async () => {
  const waiting = await user.ask(calling('older__create', { title: 'after the outage' }));
  expect((await user.invoke('older__create', { title: 'outage', next: 'exit' })).error).toBe(
    'outcome_unknown',
  );
  await becomes('older__echo', false);
  expect((await user.invoke('older__echo', { count: 1 })).message).toContain(
    "The MCP server older can't be reached",
  );
  expect((await user.ask(calling('remote__echo', { count: 1 }))).tool_calls[0].status).toBe('completed');
  expect(model.requests.at(-1)!.tools).not.toContain('older__echo');

  // This write can't have reached the server, so it is retried.
  const call_id = waiting.tool_calls[0].id;
  const worker = cluster.process('utility-worker');
  await user.post(`/api/turns/${waiting.id}/approvals`, { call_id, approved: true });
  await worker.waitForLog({ msg: 'tool call will be retried', call_id });
  // Frozen meanwhile, so that the retries don't run out however long the server takes to start.
  worker.signal('SIGSTOP');
  await sessions.start();
  worker.signal('SIGCONT');
  expect((await user.waitForTurn(waiting.id)).answer).toContain('Created after the outage.');
  await becomes('older__echo', true);
  expect([timesNoted('created outage'), timesNoted('created after the outage')]).toEqual([1, 1]);
});

test('a new worker repeats no write of a killed one, and ends the calls of a server that it no longer has', async () => {
  const orphan = await user.ask(calling('older__create', { title: 'orphan' }));
  const interrupted = user.invoke('remote__create', { title: 'interrupted', next: 'wait' });
  await eventually(() => expect(timesNoted('created interrupted')).toBe(1));
  writeFileSync(workerConfig, JSON.stringify({ mcpServers: { remote: mcpServers.remote } }));
  await cluster.process('utility-worker').restart();

  await user.post(`/api/turns/${orphan.id}/approvals`, { call_id: orphan.tool_calls[0].id, approved: true });
  expect((await user.waitForTurn(orphan.id)).tool_calls[0].result.error).toBe('tool_not_found');
  expect(await listed('older__create')).toBeUndefined();
  expect((await interrupted).error).toBe('outcome_unknown');
  expect(timesNoted('created interrupted')).toBe(1);
  expect(await cluster.process('utility-worker').stop()).toBe(0);
});
