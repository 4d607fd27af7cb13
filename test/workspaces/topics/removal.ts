import { once } from 'node:events';
import { request } from 'node:http';
import { tenantSchema } from '@toolyard/tables';
import pg from 'pg';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { allEvents, callThenReport, expectRefusal, RAISE, SALES } from '../../gateway/support.js';
import { bodyOf } from '../../support/caller.js';
import { Hold } from '../../support/scripted-model.js';
import {
  chatRequest,
  cluster,
  createTeam,
  createTeamWithSales,
  elsewhere,
  listed,
  mcpRequest,
  model,
  totalOf,
} from './rig.js';

const until = (check: () => Promise<void>) => vi.waitFor(check, 20_000);
const stateOf = async (turnId: string) =>
  (await cluster.sql('SELECT state FROM turns WHERE id = $1', [turnId]))[0].state;

/** Whatever uses the workspace's table then waits, until `release`. */
async function lockSales(workspaceId: string) {
  const locker = new pg.Client(cluster.env.DATABASE_URL);
  await locker.connect();
  onTestFinished(() => locker.end());
  const table = `${tenantSchema(workspaceId)}.sales`;
  await locker.query(`BEGIN; LOCK ${table}`);
  const waiting = 'SELECT FROM pg_locks WHERE NOT granted AND relation = $1::regclass';
  return {
    holdsUp: (count: number) =>
      until(async () => expect(await cluster.sql(waiting, [table])).toHaveLength(count)),
    release: () => locker.query('COMMIT'),
  };
}

describe('removal', () => {
  it("ends a member's turns and streams on another gateway, and spares their other workspaces", async () => {
    const team = await createTeam();
    const member = elsewhere(await team.add('viewer'));
    const hold = new Hold();
    model.script = () => ({ text: ['First. ', hold, 'Second.'] });
    const socket = await member.socket();
    const own = await socket.request({ type: 'query', query: 'Go on.' });
    const { turn_id, conversation_id } = await socket.request({
      type: 'query',
      query: 'Go on.',
      workspace_id: team.id,
    });
    await socket.request({ type: 'subscribe', conversation_id });
    await socket.waitFor({ type: 'response', turn_id });
    const queued = await member.startTurn('Next.', { conversation_id, on_busy: 'enqueue' });
    const events = allEvents(await member.fetch('GET', `/api/turns/${turn_id}/events`));
    const waiting = member.get(`/api/turns/${turn_id}?wait=45`);
    const chat = await member.fetch('POST', '/v1/chat/completions', chatRequest(true));

    await team.remove(member);
    for (const id of [turn_id, queued.id, chat.headers.get('x-turn-id')])
      expect(await stateOf(id)).toBe('cancelled');
    hold.release();
    const { body } = await waiting;
    expect(body.status ?? body.error.code).toMatch(/^(cancelled|not_found)$/);
    expect(JSON.stringify(await events)).not.toContain('Second.');
    expect(await chat.text()).toMatch(/"error".*\[DONE\]/s);
    expect(await socket.waitFor({ type: 'rejected', conversation_id })).toMatchObject({
      error: { code: 'not_found' },
    });
    expect((await socket.request({ type: 'subscribe', turn_id })).error.code).toBe('not_found');
    expect(await socket.waitFor({ type: 'done', turn_id: own.turn_id })).toMatchObject({
      answer: 'First. Second.',
    });
    socket.close();

    await team.setRole(member, 'viewer');
    expect(await listed(member, '/api/conversations')).toEqual([conversation_id]);
  });

  it('is noticed also if the gateway that made it died before it told anyone', async () => {
    const team = await createTeamWithSales();
    const editor = await team.add('editor');
    model.script = callThenReport(RAISE);
    const turn = await editor.ask('Raise it.');
    const events = allEvents(await editor.fetch('GET', `/api/turns/${turn.id}/events`));
    await cluster.sql('DELETE FROM members WHERE workspace_id = $1 AND user_id = $2', [team.id, editor.id]);
    await events;
    await until(async () => expect(await stateOf(turn.id)).toBe('cancelled'));
  });

  it('stops direct calls, calls over /mcp and their statements', async () => {
    const team = await createTeamWithSales();
    const member = elsewhere(await team.add('editor'));
    const lock = await lockSales(team.id);
    const direct = member.post(`/api/tools/${RAISE.name}/invoke`, { arguments: RAISE.arguments });
    const overMcp = mcpRequest(member, 'tools/call', {
      name: 'execute_sql',
      arguments: { sql: 'TABLE sales' },
    });
    await lock.holdsUp(2);
    await team.remove(member);
    for (const { body } of [await direct, await overMcp])
      expect(JSON.stringify(body)).toMatch(/forbidden|not_found/);
    await lock.holdsUp(0);
    await lock.release();
    expect(await totalOf(team.owner)).toBe(22);
  });

  it('cuts off a request whose body is still coming', async () => {
    const team = await createTeam();
    const editor = await team.add('editor');
    const headers = { authorization: `Bearer ${editor.key}`, 'x-workspace-id': team.id };
    const slow = request(`${cluster.url}/api/tables`, {
      method: 'POST',
      headers: { ...headers, 'content-type': 'multipart/form-data; boundary=b' },
    });
    const cut = once(slow, 'error');
    slow.write(
      `--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n${SALES.repeat(40_000)}`,
    );
    const files = () => cluster.sql('SELECT FROM files WHERE workspace_id = $1', [team.id]);
    await until(async () => expect(await files()).toHaveLength(1));
    await team.remove(editor);
    expect((await cut)[0].code).toMatch(/ECONNRESET|EPIPE/);
    await until(async () => expect(await files()).toEqual([]));
  });
});

describe('demotion to viewer', () => {
  it('refuses a write that awaits approval, and lets the turn go on', async () => {
    const team = await createTeamWithSales();
    const editor = elsewhere(await team.add('editor'));
    model.script = callThenReport(RAISE);
    const socket = await editor.socket();
    const { turn_id } = await socket.request({ type: 'query', query: 'Raise it.', workspace_id: team.id });
    const { call_id } = await socket.waitFor({ type: 'approval_required' });

    await team.setRole(editor, 'viewer');
    expect(await socket.waitFor({ type: 'done' })).toMatchObject({
      status: 'completed',
      answer: 'forbidden',
    });
    expect(model.requests.at(-1)!.tools).not.toContain(RAISE.name);
    const decision = { call_id, approved: true };
    expectRefusal(await editor.post(`/api/turns/${turn_id}/approvals`, decision), 403, 'forbidden');
    expect((await socket.request({ type: 'approve', turn_id, ...decision })).error.code).toBe('forbidden');
    expect(await totalOf(editor)).toBe(22);
    socket.close();
  });

  it('takes back an import, a write and an undo that are under way', async () => {
    const team = await createTeamWithSales();
    const editor = elsewhere(await team.add('editor'));
    const { change_id } = await editor.invoke(RAISE.name, RAISE.arguments);
    const lock = await lockSales(team.id);
    const importing = editor.upload('/api/tables', { 'sales.csv': SALES }, { if_exists: 'append' });
    const writing = editor.invoke(RAISE.name, RAISE.arguments);
    await lock.holdsUp(2);
    await team.setRole(editor, 'viewer');
    expectRefusal(await importing, 403, 'forbidden');
    await lock.release();
    expect(await writing).toMatchObject({ error: 'forbidden' });

    await team.setRole(editor, 'editor');
    const again = await lockSales(team.id);
    const undoing = editor.post(`/api/changes/${change_id}/undo`);
    await again.holdsUp(1);
    await team.setRole(editor, 'viewer');
    await again.release();
    expectRefusal(await undoing, 403, 'forbidden');
    expect(await totalOf(editor)).toBe(23);
    expect(bodyOf(await editor.get(`/api/tables/${team.table.id}/changes`)).items).toHaveLength(2);
  });
});
