import { Redis } from 'ioredis';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { bodyOf, type Caller } from '../support/caller.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { Hold, inOrder, ScriptedModel } from '../support/scripted-model.js';
import { startCollector } from './collector.js';

const COUNT = { name: 'execute_sql', arguments: { sql: 'SELECT count(*) FROM notes' } };
const INSERT = { table_name: 'notes', sql: "INSERT INTO notes VALUES (2, 'a private note')" };
const ERROR = { code: 2 };

let cluster: Cluster;
let collector: Awaited<ReturnType<typeof startCollector>>;
let model: ScriptedModel;
let user: Caller;

beforeAll(async () => {
  [collector, model] = await Promise.all([startCollector(), ScriptedModel.start()]);
  const tracing = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_BSP_SCHEDULE_DELAY: '20' };
  cluster = await startCluster({
    processes: [['gateway'], ['orchestrator'], ['sql-worker']],
    env: { ...model.env, ...tracing, RETENTION_DAYS: '30' },
  });
  user = await cluster.createUser();
  await user.importTable('notes.csv', 'n,text\n1,a');
});

afterAll(async () => {
  await cluster.stop();
  await model.stop();
  collector.stop();
});

const countNotes = async () => (await user.invoke(COUNT.name, COUNT.arguments)).rows[0][0];

describe('a trace', () => {
  /** The root span, and the others in order of their start, once there are that many. */
  async function traceOf(turn: { id: string }, others: number) {
    const traceId = turn.id.replaceAll('-', '');
    const found = () => collector.spans.items.filter((span) => span.traceId === traceId);
    await collector.spans.waitFor(() => found().length > others);
    const [root, ...spans] = found().sort((a, b) =>
      Number(BigInt(a.startTimeUnixNano) - BigInt(b.startTimeUnixNano)),
    );
    return { root, named: (name: string) => spans.filter((span) => span.name === name), spans };
  }

  it('follows a turn across processes, through a retry and an approval', async () => {
    const usage = { prompt_tokens: 70, completion_tokens: 7 };
    const calls = [{ name: 'modify_user_data', arguments: INSERT }];
    model.script = inOrder({ status: 500 }, { calls, usage }, 'A private answer.');
    const turn = await user.ask('A private question.');
    bodyOf(
      await user.post(`/api/turns/${turn.id}/approvals`, { call_id: turn.tool_calls[0].id, approved: true }),
    );

    const { root, named, spans } = await traceOf(turn, 8);
    expect(root).toMatchObject({
      name: 'invoke_agent toolyard',
      'gen_ai.conversation.id': turn.conversation_id,
      'toolyard.turn.status': 'completed',
    });
    expect(root.parentSpanId).toBeUndefined();
    const parentSpanId = root.spanId;
    const rounds = named('round');
    expect(rounds).toMatchObject([
      { parentSpanId, 'toolyard.round': 1, 'toolyard.attempt': 1, 'service.name': 'toolyard-orchestrator' },
      { parentSpanId, 'toolyard.round': 1, 'toolyard.attempt': 2 },
      { parentSpanId, 'toolyard.round': 2, 'toolyard.attempt': 1 },
    ]);
    expect(named('chat scripted')).toMatchObject([
      { parentSpanId: rounds[0].spanId, status: ERROR, 'error.type': 'model_unavailable' },
      {
        parentSpanId: rounds[1].spanId,
        'gen_ai.usage.input_tokens': 70,
        'gen_ai.response.finish_reasons': ['tool_calls'],
      },
      { parentSpanId: rounds[2].spanId, 'gen_ai.response.finish_reasons': ['stop'] },
    ]);
    expect(named('execute_tool modify_user_data')).toMatchObject([
      { parentSpanId, 'toolyard.call.status': 'awaiting_approval', 'service.name': 'toolyard-sql-worker' },
      { parentSpanId, 'toolyard.call.status': 'success', 'gen_ai.tool.call.id': turn.tool_calls[0].id },
    ]);
    expect(JSON.stringify([root, spans])).not.toMatch(/private|sk-scripted/);
  });

  it('is ended by the gateway that cancels its turn', async () => {
    const hold = new Hold();
    model.script = () => ({ text: ['a', hold] });
    const turn = await user.startTurn('Go on.');
    await hold.reached;
    await user.post(`/api/turns/${turn.id}/cancel`);
    const { root } = await traceOf(turn, 2);
    expect(root).toMatchObject({ 'toolyard.turn.status': 'cancelled', 'service.name': 'toolyard-gateway' });
  });

  it("stays whole when the sweeper takes over a killed worker's round", async () => {
    const hold = new Hold();
    model.script = inOrder({ text: ['a', hold] }, { status: 401 });
    const turn = await user.startTurn('Go on.');
    await hold.reached;
    await cluster.process('orchestrator').restart();
    const { root, named } = await traceOf(turn, 2);
    expect(root).toMatchObject({ status: ERROR, 'error.type': 'model_auth' });
    expect(named('round')).toMatchObject([{ parentSpanId: root.spanId, 'toolyard.attempt': 2 }]);
  });
});

describe('Bull Board', () => {
  const order = async (path: string) =>
    bodyOf(await cluster.admin.request('PUT', `/admin/queues/api/queues/tools-sql/${path}`, {}));

  async function jobsIn(status: string) {
    const path = `/admin/queues/api/queues?activeQueue=tools-sql&status=${status}`;
    return bodyOf(await cluster.admin.get(path)).queues.find(({ name }: any) => name === 'tools-sql').jobs;
  }
  const firstJobIn = (status: string) => vi.waitUntil(async () => (await jobsIn(status))[0], 30_000);

  it('loses no write whose job is removed from a paused queue, and repeats none that is retried', async () => {
    const before = await countNotes();
    model.script = inOrder({ calls: [{ name: 'modify_user_data', arguments: INSERT }] }, 'Done.');
    await order('pause');
    const turn = await user.startTurn('Add a note.', { approval: 'auto' });
    const removed = await firstJobIn('prioritized');
    expect(removed.name).toBe('modify_user_data');
    await order(`${removed.id}/clean`);
    await cluster.waitForLog({ msg: 'work recovered', subject_id: removed.data.subject_id });
    const replacement = await firstJobIn('prioritized');
    await order('resume');
    expect(await user.waitForTurn(turn.id)).toMatchObject({ status: 'completed', answer: 'Done.' });

    const finishedOn = async () =>
      (await jobsIn('completed')).find(({ id }: any) => id === replacement.id)?.finishedOn;
    const first = await vi.waitUntil(finishedOn, 30_000);
    await order(`${replacement.id}/retry`);
    await vi.waitUntil(async () => (await finishedOn()) > first, 30_000);
    expect(await countNotes()).toBe(before + 1);
  });

  it('shows why a call failed, and its Retry leaves the stored result as it is', async () => {
    model.script = inOrder(
      { calls: [{ name: 'execute_sql', arguments: { sql: 'SELECT 1 / 0' } }] },
      'It failed.',
    );
    const turn = await user.ask('Divide.');
    const job = await firstJobIn('failed');
    expect(job.failedReason).toBe('sql_error');
    await order(`${job.id}/retry`);
    await vi.waitUntil(async () => (await jobsIn('completed')).some(({ id }: any) => id === job.id), 30_000);
    expect(await user.waitForTurn(turn.id)).toEqual(turn);
  });
});

it("leaves none of a deleted user's values or file names in Redis", async () => {
  const leaver = await cluster.createUser();
  await leaver.importTable('hush-name.csv', 'word\nhush-value');
  await leaver.upload('/api/tables', { 'hush-name.csv': 'word\nhush-again' });
  const cast = { name: 'execute_sql', arguments: { sql: 'SELECT word::int FROM hush_name' } };
  model.script = inOrder({ calls: [cast] }, { status: 400 });
  expect((await leaver.ask('Cast hush-question.')).tool_calls[0].result.message).toContain('hush-value');

  const redis = new Redis(cluster.env.REDIS_URL);
  const readers: Record<string, (key: string) => Promise<unknown>> = {
    hash: (key) => redis.hgetall(key),
    list: (key) => redis.lrange(key, 0, -1),
    set: (key) => redis.smembers(key),
    stream: (key) => redis.xrange(key, '-', '+'),
    string: (key) => redis.get(key),
    zset: (key) => redis.zrange(key, 0, -1),
  };
  const everything = async () => {
    const keys = await redis.keys(`*${cluster.env.REDIS_PREFIX}*`);
    return JSON.stringify(await Promise.all(keys.map(async (key) => readers[await redis.type(key)]?.(key))));
  };
  try {
    await vi.waitFor(
      async () => expect(await everything()).toContain('"failedReason":"model_bad_request"'),
      30_000,
    );
    bodyOf(await cluster.admin.delete(`/api/admin/users/${leaver.id}`));
    expect(await everything()).not.toContain('hush');
    expect(JSON.stringify(cluster.logs)).not.toContain('hush');
  } finally {
    redis.disconnect();
  }
});

it('reports the roles and servers of each process', async () => {
  const metrics = await cluster.process('sql-worker').metrics();
  expect(metrics).toMatch(/^toolyard_role_info\{role="sql-worker",version=".+"\} 1$/m);
  expect(metrics).toContain('toolyard_dependency_up{dependency="postgres"} 1');
  expect(metrics).toContain('toolyard_dependency_up{dependency="redis"} 1');
  expect(metrics).toMatch(/^nodejs_eventloop_lag_p99_seconds /m);
});

it('deletes conversations idle for RETENTION_DAYS, but no table, no library and none with a turn in progress', async () => {
  model.script = ({ query }) =>
    query === 'Write.' ? { calls: [{ name: 'modify_user_data', arguments: INSERT }] } : 'Hi.';
  const [old, recent, busy] = await Promise.all([user.ask('Hi.'), user.ask('Hi.'), user.ask('Write.')]);
  const library = `/api/libraries/${(await user.post('/api/libraries', { name: 'HR' })).body.id}/documents`;
  const [{ file_id }] = (await user.upload(library, { 'leave.md': '25 days' })).body.items;
  const attached = await user.post(`/api/conversations/${old.conversation_id}/documents`, {
    file_ids: [file_id],
  });
  expect(attached.status).toBe(202);
  for (const table of ['libraries', 'documents'])
    await cluster.sql(`UPDATE ${table} SET created_at = now() - interval '1 year'`);
  await cluster.sql(
    `UPDATE conversations SET active_at = now() - days * interval '1 day'
     FROM unnest($1::uuid[], '{31, 29, 31}'::int[]) aged (id, days) WHERE conversations.id = aged.id`,
    [[old, recent, busy].map((turn) => turn.conversation_id)],
  );
  const statusOf = async (turn: any) => (await user.get(`/api/conversations/${turn.conversation_id}`)).status;
  await vi.waitUntil(async () => (await statusOf(old)) === 404, { timeout: 30_000, interval: 250 });
  expect([await statusOf(recent), await statusOf(busy)]).toEqual([200, 200]);
  expect(await countNotes()).toBeGreaterThan(0);
  expect(await (await user.fetch('GET', `${library}/${file_id}/file`)).text()).toBe('25 days');
});
