import { describe, expect, it } from 'vitest';
import { Caller } from '../../support/caller.js';
import { inOrder } from '../../support/scripted-model.js';
import { expectRefusal, sql } from '../support.js';
import { cluster, model, other, user } from './rig.js';

const MB = 1024 * 1024;

/** The ways in for a JSON object that holds a question. Each gives the code of its refusal, or `accepted`. */
const WAYS_IN: Record<
  string,
  { fields: (query: string) => object; send: (json: string) => Promise<string> }
> = {
  REST: {
    fields: (query) => ({ query }),
    send: async (json) => post(`/api/conversations/${await user.createConversation()}/turns`, json),
  },
  SSE: {
    fields: (query) => ({ query }),
    send: async (json) => post(`/api/conversations/${await user.createConversation()}/query/stream`, json),
  },
  '/v1': {
    fields: (content) => ({ model: 'toolyard', messages: [{ role: 'user', content }] }),
    send: (json) => post('/v1/chat/completions', json),
  },
  '/ws': {
    fields: (query) => ({ type: 'query', id: 1, query }),
    async send(json) {
      const socket = await user.socket();
      socket.send(json);
      const { error, turn_id } = await socket.waitFor({ id: 1 });
      if (turn_id) await socket.eventsOf(turn_id);
      socket.close();
      return error?.code ?? 'accepted';
    },
  },
};

async function post(path: string, json: string) {
  const { status, body } = await user.post(path, json);
  if (status === 202) await user.waitForTurn(body.id);
  return status < 400 ? 'accepted' : body.error.code;
}

describe.each(Object.entries(WAYS_IN))('at a limit and just past it, over %s', (way, { fields, send }) => {
  const jsonOf = (query: string, more = {}) => JSON.stringify({ ...fields(query), ...more });
  const nested = (depth: number) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));

  it.each<[string, number, string, (size: number) => string]>([
    ["a query's characters", 100_000, 'query_too_long', (size) => jsonOf('a'.repeat(size - 1) + '😀')],
    ['bytes of JSON', 2 * MB, 'too_large', (size) => jsonOf('Hi').padEnd(size)],
  ])('%s: %i', async (_name, limit, code, jsonOfSize) => {
    model.script = () => 'Hello.';
    expect([await send(jsonOfSize(limit)), await send(jsonOfSize(limit + 1))]).toEqual(['accepted', code]);
  });

  it('nesting: 64', async () => {
    model.script = () => 'Hello.';
    // On /api, only a tool's arguments may hold JSON of any shape.
    const invoke = (more) =>
      post('/api/tools/inspect_tables/invoke', JSON.stringify({ arguments: { more } }));
    const sendNested = (depth: number) =>
      way.startsWith('/') ? send(jsonOf('Hi', { more: nested(depth - 1) })) : invoke(nested(depth - 2));
    expect([await sendNested(64), await sendNested(65)]).toEqual(['accepted', 'too_deep']);
  });
});

describe('at a limit and just past it', () => {
  const call = sql('SELECT 1');

  it.each([
    [9, 9, 'stop'],
    [10, 10, 'max_rounds'],
    [11, 10, 'max_rounds'],
  ])('a model that wants %i tool rounds gets %i', async (wanted, given, stop_reason) => {
    model.script = ({ round }) => (round <= wanted ? { calls: [call] } : 'Done.');
    const turn = await user.ask('Go.');
    expect(turn).toMatchObject({ status: 'completed', stop_reason, answer: expect.stringMatching(/\S/) });
    expect(turn.tool_calls).toHaveLength(given);
  });

  it('the 33rd call of a round is refused, and the others run', async () => {
    model.script = inOrder({ calls: Array(33).fill(call) }, 'Done.');
    const { tool_calls } = await user.ask('Go.');
    expect(tool_calls.map(({ result }: any) => result.error)).toEqual([...Array(32), 'too_many_calls']);
    expect(tool_calls[32].result.message).toContain('32');
  });

  it('the 1,201st request of a minute is refused, whichever gateways took the others', async () => {
    const busy = await cluster.createUser();
    const sendForty = async (via: Caller) => {
      for (let n = 0; n < 40; n++) expect((await via.get('/v1/models')).status).toBe(200);
    };
    await Promise.all(Array.from({ length: 30 }, (_, n) => sendForty(n % 2 ? busy : other(busy))));
    expectRefusal(await busy.get('/api/me'), 429, 'rate_limited', /1200 requests a minute/);
  });

  it('a list gives 50 items, or up to 1,000', async () => {
    const hoarder = await cluster.createUser();
    await cluster.sql(
      'INSERT INTO conversations (id, user_id, workspace_id) SELECT gen_random_uuid(), $1, $1 FROM generate_series(1, 1001)',
      [hoarder.id],
    );
    const list = (query: string) => hoarder.get(`/api/conversations${query}`);
    expect((await list('')).body.items).toHaveLength(50);
    const { items, next_cursor } = (await list('?limit=1000')).body;
    expect(items).toHaveLength(1000);
    expect((await list(`?cursor=${next_cursor}`)).body.items).toHaveLength(1);
    for (const limit of [0, 1001])
      expectRefusal(await list(`?limit=${limit}`), 400, 'invalid_request', /^limit: /);
  });

  it('`wait` is at most 120 s', async () => {
    model.script = () => 'Hello.';
    const { id } = await user.startTurn('Hi');
    expect((await user.get(`/api/turns/${id}?wait=120`)).body.status).toBe('completed');
    expectRefusal(await user.get(`/api/turns/${id}?wait=120.1`), 400, 'invalid_request', /^wait: .*120/);
  });
});
