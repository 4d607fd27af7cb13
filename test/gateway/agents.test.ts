import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Toolyard } from '@toolyard/client';
import OpenAI from 'openai';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { bodyOf, type Caller } from '../support/caller.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { Hold, ScriptedModel } from '../support/scripted-model.js';
import { callThenReport, expectRefusal, NO_SUCH_ID, RAISE, SALES, sql } from './support.js';

const ANALYST = { name: '销售 Analyst', instructions: 'Answer in euros.', tools: ['execute_sql'] };
const DOCUMENT_TOOLS = ['list_documents', 'query_knowledge_graph', 'generate_mindmap'];

let model: ScriptedModel;
let cluster: Cluster;
let user: Caller;

const create = async (agent: object) => bodyOf(await user.post('/api/agents', agent));
const lastRequest = () => model.requests.at(-1)!;

beforeAll(async () => {
  model = await ScriptedModel.start();
  const endpoint = { base_url: model.url, api_key: 'sk-scripted-key' };
  cluster = await startCluster({
    processes: [['gateway', 'orchestrator', 'sql-worker', 'graph-worker']],
    env: { GRAPH_EXTRACTION: 'rules' },
    config: {
      system_prompt: 'You work for Acme.',
      models: { small: { model: 'small', ...endpoint }, large: { model: 'large', ...endpoint } },
    },
  });
  user = await cluster.createUser();
  await user.importTable('sales.csv', SALES);
  await create(ANALYST);
});

afterAll(async () => {
  await cluster?.stop();
  await model.stop();
});

describe('an agent', () => {
  it('is stored, changed and deleted, and null puts a list back to all', async () => {
    const { agents } = new Toolyard({ url: cluster.url, token: user.key });
    const made = await agents.create({
      name: '  Help ',
      model: 'large',
      tools: [],
      starters: ['Who is on call?'],
    });
    expect(made).toMatchObject({ name: 'Help', instructions: null, tools: [], library_ids: null });
    expect(await agents.update(made.id, {})).toEqual(made);
    expect(await agents.update(made.id, { tools: null, model: null })).toEqual({
      ...made,
      tools: null,
      model: null,
    });
    expect((await agents.list()).items.map(({ name }) => name)).toEqual([ANALYST.name, 'Help']);
    await agents.delete(made.id);
    expectRefusal(
      await user.post('/api/turns', { query: 'Hi', agent: 'Help' }),
      404,
      'unknown_agent',
      /销售 Analyst/,
    );
  });

  it.each([
    [{ name: '销售 ANALYST' }, 409, 'agent_exists', /name/],
    [{ name: 'two\nlines' }, 400, 'invalid_request', /one line/],
    [{ name: 'x', model: 'huge' }, 400, 'unknown_model', /small, large/],
    [{ name: 'x', tools: ['execute_sq'] }, 400, 'invalid_request', /execute_sq"/],
    [{ name: 'x', library_ids: [NO_SUCH_ID] }, 404, 'not_found', /library_ids/],
    [{ name: 'x', source_ids: ['sales'] }, 404, 'not_found', /source_ids/],
  ])('%j is refused', async (agent, status, code, cause) => {
    expectRefusal(await user.post('/api/agents', agent), status, code, cause);
  });

  it("gives its instructions after the operator's and before the turn's, which end with the turn", async () => {
    model.script = () => 'Hello.';
    const turn = await user.ask('Hi', { agent: '销售 analyst', instructions: 'Be brief.' });
    expect(turn).toMatchObject({ status: 'completed', agent: ANALYST.name });
    expect(lastRequest().system).toMatch(/for Acme\.\s+Answer in euros\.\s+Be brief\./);
    expect(await user.ask('Hi', { conversation_id: turn.conversation_id })).toMatchObject({ agent: null });
    expect(lastRequest().system).not.toMatch(/euros|Be brief/);
  });

  it('has its model, unless the turn names another', async () => {
    await create({ name: 'Deep', model: 'large' });
    await user.ask('Hi', { agent: 'Deep' });
    expect(lastRequest().body.model).toBe('large');
    await user.ask('Hi', { agent: 'Deep', model: 'small' });
    expect(lastRequest().body.model).toBe('small');
  });

  it('neither offers nor runs a tool that it leaves out', async () => {
    model.script = callThenReport(
      RAISE,
      { name: 'list_documents' },
      sql('SELECT sum(amount)::int FROM sales'),
    );
    const turn = await user.ask('Raise it', { agent: ANALYST.name, approval: 'auto' });
    expect(lastRequest().tools).toEqual(['execute_sql']);
    expect(turn.tool_calls.map(({ result }: any) => result.error ?? result.rows)).toEqual([
      'tool_not_found',
      'tool_not_found',
      [[22]],
    ]);
    const direct = await user.post('/api/tools/inspect_tables/invoke', { agent: ANALYST.name });
    expect(direct.body.result.error).toBe('tool_not_found');
  });

  it('does not widen a running turn when it is deleted', async () => {
    const { id } = await create({ name: 'Brief', tools: ['execute_sql'] });
    const hold = new Hold();
    model.script = ({ round }) =>
      round === 1 ? { text: [hold], calls: [{ name: 'inspect_tables' }] } : 'Done.';
    const turn = await user.startTurn('Hi', { agent: 'Brief' });
    await hold.reached;
    await user.delete(`/api/agents/${id}`);
    hold.release();
    expect((await user.waitForTurn(turn.id)).tool_calls[0].result.error).toBe('tool_not_found');
    expect(lastRequest().tools).toEqual(['execute_sql']);
  });

  it('answers over a socket, and as a model on /v1', async () => {
    model.script = ({ tools }) => tools.join();
    const socket = await user.socket();
    await socket.request({ type: 'query', query: 'Hi', agent: ANALYST.name });
    await socket.waitFor({ type: 'turn_started', agent: ANALYST.name });
    await socket.waitFor({ type: 'done', answer: 'execute_sql' });

    const openai = new OpenAI({ baseURL: `${cluster.url}/v1`, apiKey: user.key });
    const id = `toolyard/${ANALYST.name}`;
    expect((await openai.models.list()).data.map((each) => each.id)).toContain(id);
    expect((await openai.models.retrieve(id)).id).toBe(id);
    expect((await user.get(`/v1/models/${id}`)).body.id).toBe(id);
    const messages = [
      { role: 'system' as const, content: 'Be brief.' },
      { role: 'user' as const, content: 'Hi' },
    ];
    const { choices } = await openai.chat.completions.create({ model: id, messages });
    expect(choices[0]!.message.content).toBe('execute_sql');
    expect(lastRequest().system).toMatch(/euros\.\s+Be brief/);
    await expect(openai.chat.completions.create({ model: 'toolyard/\0', messages })).rejects.toMatchObject({
      status: 404,
      code: 'model_not_found',
    });
  });

  it('narrows /mcp, whose client is given its instructions', async () => {
    const client = new Client({ name: 'test', version: '1' });
    const url = new URL(`/mcp?agent=${ANALYST.name}`, cluster.url);
    const requestInit = { headers: { authorization: `Bearer ${user.key}` } };
    await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['execute_sql']);
    expect(client.getInstructions()).toBe(ANALYST.instructions);
    await client.close();
  });
});

it('a tool is offered once it has something to work on', async () => {
  model.script = () => 'Hello.';
  const newcomer = await cluster.createUser();
  const conversation_id = await newcomer.createConversation();
  const offered = async () => {
    await newcomer.ask('Hi', { conversation_id });
    return lastRequest().tools;
  };

  const atFirst = await offered();
  expect(
    atFirst.filter((name) => [...DOCUMENT_TOOLS, 'execute_sql', 'inspect_tables'].includes(name)),
  ).toEqual([]);
  expect(lastRequest().system).toContain('no tables or documents');

  const table = await newcomer.importTable('sales.csv', SALES);
  expect(await offered()).toEqual(expect.arrayContaining(['execute_sql', 'modify_user_data']));
  await newcomer.patch(`/api/tables/${table.id}`, { is_writable: false });
  expect(await offered()).not.toContain('modify_user_data');

  await newcomer.upload(`/api/conversations/${conversation_id}/documents`, {
    'leave.md': 'Staff get 25 days.',
  });
  expect(await offered()).toEqual(expect.arrayContaining(DOCUMENT_TOOLS));
});

it('a plan that this release cannot read waits, and then goes on', async () => {
  const hold = new Hold();
  model.script = ({ round }) => (round === 1 ? { text: [hold], calls: [sql('SELECT 1')] } : 'Done.');
  const { id } = await user.startTurn('Hi');
  await hold.reached;
  await cluster.sql(`UPDATE turns SET plan = plan || '{"row_limit": 5}' WHERE id = $1`, [id]);
  hold.release();
  await cluster.process('sql-worker').waitForLog({ msg: 'work is in a form that this release cannot read' });
  expect((await user.get(`/api/turns/${id}`)).body.tool_calls[0].result).toBeNull();
  await cluster.sql("UPDATE turns SET plan = plan - 'row_limit' WHERE id = $1", [id]);
  expect(await user.waitForTurn(id)).toMatchObject({
    answer: 'Done.',
    tool_calls: [{ status: 'completed' }],
  });
});
