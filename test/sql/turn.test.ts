import pg from 'pg';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { bodyOf, type Caller } from '../support/caller.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import { ScriptedModel } from '../support/scripted-model.js';
import { ENDLESS, tenantSessions, untilEndless } from './sessions.js';
import { fixture } from './worker.js';

let model: ScriptedModel;
let cluster: Cluster;

const call = (name: string, input: object = {}) => ({ name, arguments: input });
const modify = (sql: string) => call('modify_user_data', { table_name: 'notes', sql });
const notesOf = async (user: Caller) =>
  (await user.invoke('execute_sql', { sql: 'SELECT n FROM notes ORDER BY n' })).rows.flat();

/** One round of these calls, then their results as the answer. */
function script(...calls: ReturnType<typeof call>[]) {
  model.script = ({ round, results }) => (round === 1 ? { calls } : JSON.stringify(results));
}

async function userWithNotes() {
  const user = await cluster.createUser();
  return { user, table: await user.importTable('notes.csv', 'n,text\n1,a\n2,b') };
}

async function decide(user: Caller, turn: any, decision: object) {
  const { id } = turn.tool_calls.find(({ status }: any) => status === 'awaiting_approval');
  bodyOf(await user.post(`/api/turns/${turn.id}/approvals`, { call_id: id, ...decision }));
  return user.waitForTurn(turn.id);
}

beforeAll(async () => {
  model = await ScriptedModel.start(() => 'Hello.');
  cluster = await startCluster({ processes: [['gateway', 'orchestrator'], ['sql-worker']], env: model.env });
});

afterAll(async () => {
  await cluster.stop();
  await model.stop();
});

it.each([
  { table: 'sales', group: 'region', amount: 'amount', intent: 'as a pie', rows: 200 },
  { table: '销售', group: '城市', amount: '金额', intent: '画成饼图', rows: 40 },
])(
  'goes from listing tables to an approved insert and its undo in $table',
  async ({ table, group, amount, intent, rows }) => {
    const user = await cluster.createUser();
    const { id } = await user.importTable(`${table}.csv`, fixture(`${table}.csv`));
    const insert = `INSERT INTO ${table} (${group}, ${amount}) VALUES ('月球', 12.5)`;
    model.script = ({ round, results }) => {
      const name = results[0]?.tables[0].pg_table_name;
      const step = [
        call('inspect_tables'),
        call('inspect_table_schema', { table_name: name }),
        call('execute_sql', { sql: `SELECT ${group}, sum(${amount}) FROM ${name} GROUP BY 1` }),
        call('recommend_chart', { query_intent: intent }),
        call('modify_user_data', { table_name: name, sql: insert }),
        call('execute_sql', { sql: `SELECT count(*) FROM ${name}` }),
      ][round - 1];
      return step ? { calls: [step] } : `${results.at(-1).rows[0][0]} rows`;
    };

    const waiting = await user.ask('Chart the totals, then add a row.');
    const [, schema, query, chart, write] = waiting.tool_calls;
    expect(waiting.status).toBe('awaiting_approval');
    expect(schema.result.sample_rows).toHaveLength(3);
    expect(chart.result.chart).toMatchObject({ type: 'pie', x: group, rows: query.result.rows });
    expect(write.preview).toMatchObject({
      affected_rows: 1,
      before: [],
      after: [{ [group]: '月球', [amount]: 12.5 }],
    });

    const turn = await decide(user, waiting, { approved: true });
    expect(turn).toMatchObject({ status: 'completed', answer: `${rows + 1} rows` });
    const { change_id } = turn.tool_calls[4].result;
    expect((await user.get(`/api/tables/${id}/changes`)).body).toEqual({
      items: [
        {
          id: change_id,
          kind: 'write',
          sql: insert,
          filename: null,
          affected_rows: 1,
          turn_id: turn.id,
          created_at: expect.stringMatching(/Z$/),
          user_id: user.id,
          user_name: expect.any(String),
          approved_by: user.id,
          approved_by_name: expect.any(String),
          undone_at: null,
          undone_by: null,
          undone_by_name: null,
          can_undo: true,
        },
        expect.objectContaining({ kind: 'create' }),
      ],
      next_cursor: null,
    });
    expect(await user.post(`/api/changes/${change_id}/undo`)).toMatchObject({
      status: 200,
      body: { affected_rows: 1 },
    });
    expect((await user.get(`/api/tables/${id}`)).body.row_count).toBe(rows);
  },
);

it('gives the model a denial with its reason, and writes nothing', async () => {
  const { user } = await userWithNotes();
  script(modify('DELETE FROM notes'));
  const turn = await decide(user, await user.ask('Clear it.'), {
    approved: false,
    reason: 'Keep them for the audit',
  });
  expect(JSON.parse(turn.answer)).toMatchObject([
    { error: 'denied', message: expect.stringContaining('audit') },
  ]);
  expect(await notesOf(user)).toEqual([1, 2]);
});

it('writes nothing if the count has changed by the time of approval', async () => {
  const { user } = await userWithNotes();
  script(modify('DELETE FROM notes'));
  const waiting = await user.ask('Clear it.');
  await user.invoke('modify_user_data', modify('INSERT INTO notes VALUES (3)').arguments);
  expect((await decide(user, waiting, { approved: true })).tool_calls[0].result.error).toBe('stale_preview');
  expect(await notesOf(user)).toEqual([1, 2, 3]);
});

it('denies a request that nobody answers in time', async () => {
  const { user } = await userWithNotes();
  script(modify('DELETE FROM notes'));
  const { id } = await user.ask('Clear it.');
  await cluster.sql(
    "UPDATE tool_calls SET approval_expires_at = approval_expires_at - interval '1 day' WHERE turn_id = $1",
    [id],
  );
  await vi.waitFor(async () => expect((await user.waitForTurn(id)).status).toBe('completed'), {
    timeout: 30_000,
    interval: 200,
  });
  const [{ id: call_id, result }] = (await user.waitForTurn(id)).tool_calls;
  expect(result).toMatchObject({ error: 'denied', expired: true });
  expect(await user.post(`/api/turns/${id}/approvals`, { call_id, approved: true })).toMatchObject({
    status: 409,
    body: { error: { message: expect.stringContaining('expired') } },
  });
  expect(await notesOf(user)).toEqual([1, 2]);
});

it('does not run a write whose tool was switched off while it waited', async () => {
  const { user } = await userWithNotes();
  script(modify('DELETE FROM notes'));
  const waiting = await user.ask('Clear it.');
  bodyOf(await user.patch('/api/tools/modify_user_data', { enabled: false }));
  expect((await decide(user, waiting, { approved: true })).tool_calls[0].result).toMatchObject({
    error: 'tool_not_found',
    message: expect.stringContaining('switched it off'),
  });
  expect(await notesOf(user)).toEqual([1, 2]);
});

it("previews each of a round's writes after the one before, and runs their sibling once", async () => {
  const { user } = await userWithNotes();
  script(
    call('execute_sql', { sql: 'SELECT 1' }),
    modify('INSERT INTO notes VALUES (3)'),
    modify('UPDATE notes SET n = -n'),
  );
  const waiting = await decide(user, await user.ask('Change it.'), { approved: true });
  expect(waiting.tool_calls[2].preview.affected_rows).toBe(3);
  expect(
    (await tenantSessions(cluster.storage)).filter(({ state }) => state.includes('transaction')),
  ).toEqual([]);
  const turn = await decide(user, waiting, { approved: true });
  expect(turn.tool_calls[0]).toMatchObject({ status: 'completed', attempts: 1 });
  expect(await notesOf(user)).toEqual([-3, -2, -1]);
});

it('asks for no approval of a write that cannot run', async () => {
  const { user } = await userWithNotes();
  script(modify('UPDATE notes SET m = 1'));
  expect(await user.ask('Set m.')).toMatchObject({
    status: 'completed',
    tool_calls: [{ result: { error: 'sql_error' } }],
  });
});

it('pages the changes, and refuses an undo that is stale, foreign or malformed', async () => {
  const { user, table } = await userWithNotes();
  script(modify('UPDATE notes SET n = n + 10'), modify('UPDATE notes SET n = n * 2'));
  const [first, second] = (await user.ask('Change it.', { approval: 'auto' })).tool_calls.map(
    ({ result }: any) => result.change_id,
  );
  const changes = `/api/tables/${table.id}/changes`;
  const page = (await user.get(`${changes}?limit=1`)).body;
  expect(page.items).toMatchObject([{ id: second }]);
  expect((await user.get(`${changes}?cursor=${page.next_cursor}`)).body).toMatchObject({
    items: [{ id: first }, { kind: 'create' }],
    next_cursor: null,
  });

  expect((await user.get(`${changes}?cursor=x`)).status).toBe(400);
  expect((await user.post(`/api/changes/${first}/undo`)).status).toBe(409);
  expect((await user.post('/api/changes/x/undo')).status).toBe(404);
  expect((await (await cluster.createUser()).post(`/api/changes/${second}/undo`)).status).toBe(404);
  expect(await notesOf(user)).toEqual([22, 24]);
});

it('charts given rows, a query, or the last query that did not fail', async () => {
  const { user } = await userWithNotes();
  const conversation = await user.createConversation();
  const chart = (input: object) => user.invoke('recommend_chart', input, conversation);
  const sql = 'SELECT text, n FROM notes ORDER BY n';
  const bars = {
    chart: {
      type: 'bar',
      rows: [
        ['a', 1],
        ['b', 2],
      ],
    },
  };

  expect((await chart({})).error).toBe('no_query');
  expect((await chart({ columns: ['a', 'b'], rows: [[1]] })).error).toBe('invalid_arguments');
  expect((await chart({ sql: 'DELETE FROM notes' })).error).toBe('sql_refused');
  expect(await chart({ columns: ['text', 'n'], rows: bars.chart.rows })).toMatchObject(bars);
  expect(await chart({ sql })).toMatchObject(bars);
  await user.invoke('execute_sql', { sql }, conversation);
  await user.invoke('execute_sql', { sql: 'SELECT nothing' }, conversation);
  expect(await chart({})).toMatchObject(bars);
});

it('charts more rows than a result holds, and marks a chart that is cut', async () => {
  const { user } = await userWithNotes();
  const conversation = await user.createConversation();
  const chart = (input: object) => user.invoke('recommend_chart', input, conversation);
  const days = (count: number) =>
    `SELECT DATE '2000-01-01' + n AS day, n FROM generate_series(1, ${count}) n`;
  const outline = ({ chart: { type, rows, truncated } }: any) => [type, rows.length, truncated];

  expect((await user.invoke('execute_sql', { sql: days(1500) }, conversation)).truncated).toBe(true);
  expect(outline(await chart({}))).toEqual(['line', 1500, false]);
  const cut = await chart({ sql: days(10_001) });
  expect(outline(cut)).toEqual(['line', 10_000, true]);
  expect(cut.message).toContain('It is cut');
  expect(outline(await chart({ sql: 'SELECT generate_series(1, 1500)' }))).toEqual(['table', 1000, true]);
});

it("reads, charts, previews and writes in the turn's time zone", async () => {
  const user = await cluster.createUser();
  await user.importTable('notes.csv', 'day,n\n2020-01-01,1');
  const day = "TIMESTAMPTZ '2024-03-01 20:00Z'::date";
  script(
    call('execute_sql', {
      sql: `SELECT ${day}, current_date = (now() AT TIME ZONE 'Pacific/Kiritimati')::date`,
    }),
    call('recommend_chart', { sql: `SELECT ${day} AS day, 1 AS n` }),
    modify(`UPDATE notes SET day = ${day}`),
  );
  const { id } = await user.startTurn('Go.', { timezone: 'Pacific/Kiritimati' });
  const turn = await decide(user, await user.waitForTurn(id), { approved: true });
  expect(turn.tool_calls).toMatchObject([
    { result: { rows: [['2024-03-02', true]] } },
    { result: { chart: { rows: [['2024-03-02', 1]] } } },
    { preview: { after: [{ day: '2024-03-02' }] }, result: { affected_rows: 1 } },
  ]);
  const direct = await user.invoke('execute_sql', { sql: `SELECT day, ${day} FROM notes` });
  expect(direct.rows).toEqual([['2024-03-02', '2024-03-01']]);
});

it('cancels the statement with its turn', async () => {
  const user = await cluster.createUser();
  script(call('execute_sql', { sql: ENDLESS }));
  const { id } = await user.startTurn('Count.');
  await untilEndless(cluster.storage, 1);
  await user.post(`/api/turns/${id}/cancel`);
  await untilEndless(cluster.storage, 0);
});

it("writes once when the worker is killed between the write's commit and the job's end", async () => {
  const { user, table } = await userWithNotes();
  script(modify('DELETE FROM notes WHERE n = 1'));
  const waitingAcrossRestart = await user.ask('Remove one.');
  const gate = new pg.Client(cluster.env.DATABASE_URL);
  await gate.connect();
  await gate.query(`
    SELECT pg_advisory_lock(1);
    CREATE FUNCTION wait_at_gate() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
    CREATE TRIGGER gate BEFORE UPDATE OF result ON tool_calls FOR EACH ROW EXECUTE FUNCTION wait_at_gate()`);

  script(modify('INSERT INTO notes VALUES (3)'));
  const { id } = await user.startTurn('Add one.', { approval: 'auto' });
  const AT_GATE = "pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
  await vi.waitFor(async () => expect(await cluster.sql(`SELECT FROM ${AT_GATE}`)).toHaveLength(1), 20_000);
  await cluster.process('sql-worker').kill();
  await cluster.sql(`SELECT pg_terminate_backend(pid, 5000) FROM ${AT_GATE}`);
  await gate.end();
  const [stored] = await cluster.sql('SELECT receipt, result FROM tool_calls WHERE turn_id = $1', [id]);
  expect(stored).toMatchObject({ receipt: { affected_rows: 1 }, result: null });

  await cluster.process('sql-worker').start();
  expect(await user.waitForTurn(id)).toMatchObject({
    status: 'completed',
    tool_calls: [{ result: stored.receipt }],
  });
  expect(await notesOf(user)).toEqual([1, 2, 3]);
  expect((await user.get(`/api/tables/${table.id}/changes`)).body.items).toMatchObject([
    { kind: 'write' },
    { kind: 'create' },
  ]);

  await decide(user, waitingAcrossRestart, { approved: true });
  expect(await notesOf(user)).toEqual([2, 3]);
});
