import { describe, expect, it, onTestFinished } from 'vitest';
import { SALES } from '../../gateway/support.js';
import { bodyOf, type Caller } from '../../support/caller.js';
import { createPostgresSource } from '../../support/source-databases.js';
import { BY_REGION, createTeam, model, TOTAL, verify } from './rig.js';

/** The ids of the queries that the question's first request showed, and that request's prompt. */
async function shown(user: Caller, question: string, options = {}) {
  model.script = () => 'Done.';
  const { context } = await user.ask(question, options);
  return { ids: context.queries, system: model.requests.at(-1)!.system };
}

const run = (user: Caller, { id }: { id: string }, body?: object) =>
  user.post(`/api/queries/${id}/run`, body);
const markOf = async (user: Caller, { id }: { id: string }) =>
  bodyOf(await user.get(`/api/queries/${id}`)).broken;

describe('a verified query', () => {
  it('is stored only if it runs and reads, and once for each question', async () => {
    const { owner, member } = await createTeam();
    const refusal = async (question: string, sql: string) => {
      const { status, body } = await owner.post('/api/queries', { question, sql });
      return [status, body.error.code];
    };
    expect(await refusal('Total', 'SELECT sum(amout) FROM sales')).toEqual([422, 'sql_error']);
    expect(await refusal('Total', 'DELETE FROM sales')).toEqual([422, 'sql_refused']);

    const total = await verify(owner, 'What is the total?', TOTAL);
    expect(total).toMatchObject({ source: null, broken: null, user_name: 'Olga' });
    expect((await verify(owner, 'what is  the TOTAL', TOTAL)).id).toBe(total.id);
    expect(await refusal('What is the total？', BY_REGION)).toEqual([409, 'query_exists']);
    expect((await owner.patch(`/api/queries/${total.id}`, { sql: 'SELECT nothing' })).status).toBe(422);

    const requests = model.requests.length;
    expect(bodyOf(await run(member, total))).toMatchObject({
      call_id: expect.any(String),
      result: { rows: [[22]] },
    });
    expect(model.requests).toHaveLength(requests);

    const hour = await verify(
      owner,
      'Hour',
      "SELECT extract(hour FROM timestamptz '2026-01-01 00:00Z')::int",
    );
    expect(bodyOf(await run(member, hour, { timezone: 'Asia/Shanghai' })).result.rows).toEqual([[8]]);
    expect((await run(member, hour, { timezone: 'Mars' })).status).toBe(400);
  });

  it('guides the model on a question like its own, until a change of schema breaks it', async () => {
    const { owner, member, table } = await createTeam();
    const byRegion = await verify(owner, 'Net revenue by region', BY_REGION);
    const count = await verify(owner, '一共有多少笔订单', 'SELECT count(*) FROM sales');
    expect(await shown(member, 'Which region had the most net revenue?')).toEqual({
      ids: [byRegion.id],
      system: expect.stringContaining(BY_REGION),
    });
    expect((await shown(member, '上个月的订单有几笔？')).ids).toEqual([count.id]);
    expect((await shown(member, 'Hello there')).ids).toEqual([]);

    const replace = (csv: string) => owner.importTable('sales.csv', csv, { if_exists: 'replace' });
    await replace('region,net\nNorth,1\n');
    expect(await markOf(member, byRegion)).toMatchObject({ code: 'column_missing', name: 'sales.amount' });
    expect(await markOf(member, count)).toBeNull();
    expect(await shown(member, 'Net revenue by region')).toEqual({
      ids: [],
      system: expect.not.stringContaining(BY_REGION),
    });
    expect(bodyOf(await run(member, byRegion)).result.error).toBe('sql_error');

    await replace(SALES);
    expect((await shown(member, 'Net revenue by region')).ids).toEqual([byRegion.id]);

    const regions = await verify(owner, 'Regions', 'SELECT DISTINCT region FROM sales');
    await replace('region,amount\n1,2\n');
    expect(await markOf(member, regions)).toMatchObject({ code: 'type_changed' });
    await run(member, regions);
    expect(await markOf(member, regions)).toBeNull();

    await owner.delete(`/api/tables/${table.id}`);
    expect(await markOf(member, count)).toMatchObject({ code: 'table_missing', name: 'sales' });
  });

  it('stays with its own tables, whatever others have their names', async () => {
    const { owner, table } = await createTeam();
    const shop = await createPostgresSource(
      'CREATE TABLE sales (amount int); INSERT INTO sales VALUES (500)',
    );
    onTestFinished(() => shop.drop());
    const source = `/api/sources/${bodyOf(await owner.post('/api/sources', { name: 'shop', url: shop.url })).id}`;
    const uploaded = await verify(owner, 'Uploaded revenue', TOTAL);
    const connected = await verify(owner, 'Shop revenue', TOTAL, 'SHOP');

    await owner.patch(source, { name: 'store' });
    expect(bodyOf(await run(owner, connected)).result).toMatchObject({ source: 'store', rows: [[500]] });
    await owner.post('/api/agents', { name: 'Files', source_ids: [] });
    expect((await shown(owner, 'Shop revenue')).ids[0]).toBe(connected.id);
    expect((await shown(owner, 'Shop revenue', { agent: 'Files' })).ids).not.toContain(connected.id);

    await owner.delete(`/api/tables/${table.id}`);
    expect((await run(owner, uploaded)).body.error.code).toBe('query_broken');
    await owner.importTable('sales.csv', SALES);
    await owner.delete(source);
    expect(await markOf(owner, connected)).toMatchObject({ code: 'source_missing' });
    expect((await run(owner, connected)).body.error.code).toBe('query_broken');
    expect((await owner.patch(`/api/queries/${connected.id}`, { sql: TOTAL })).status).toBe(409);
    expect(bodyOf(await owner.patch(`/api/queries/${connected.id}`, { source: null })).broken).toBeNull();
  });
});
