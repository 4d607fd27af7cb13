import { expect, it } from 'vitest';
import { connected, createShop, type Kind } from './rig.js';

it.each<Kind>(['postgres', 'mysql'])(
  'exports the whole result of a %s source, but no column hidden since',
  async (kind) => {
    const shop = await connected((await createShop(kind)).url);
    const pathOf = async (sql: string) => {
      const { body } = await shop.user.post('/api/tools/execute_sql/invoke', { arguments: { sql } });
      expect(body.result, body.result.message).toMatchObject({ status: 'success' });
      return `/api/calls/${body.call_id}/export`;
    };
    const all = await pathOf(
      'SELECT n, name, amount, placed FROM numbers, orders JOIN customers c ON c.id = customer_id ORDER BY n, amount DESC',
    );
    const lines = (await shop.user.get(all)).body.trimEnd().split('\n');
    expect(lines).toHaveLength(1 + 81 * 3);
    expect(lines.slice(1, 4)).toEqual([
      '1111,Ada,20.20,2025-02-01',
      '1111,Ada,10.10,2025-01-31',
      '1111,李雷,5.00,',
    ]);

    const secrets = await pathOf('SELECT ssn FROM customers');
    await shop.annotate('customers', { columns: [{ name: 'ssn', hidden: true }] });
    const refused = await shop.user.get(secrets);
    expect(refused.status).toBe(422);
    expect(JSON.stringify(refused.body)).not.toContain('SECRET');
  },
);

it('exports no value that MySQL could not read, unless the call warned of it', async () => {
  const { user } = await connected((await createShop('mysql')).url);
  const exportOf = async (unreadable: number) => {
    const sql = `SELECT str_to_date(CASE WHEN n = ${unreadable} THEN 'soon' ELSE '2025-01-31' END, '%Y-%m-%d') AS day
      FROM (SELECT n FROM numbers ORDER BY n LIMIT 100) sorted`;
    const { body } = await user.post('/api/tools/execute_sql/invoke', { arguments: { sql } });
    return user.get(`/api/calls/${body.call_id}/export`);
  };
  expect((await exportOf(1111)).status).toBe(200);
  expect((await exportOf(3333)).body.error).toMatchObject({
    code: 'not_exportable',
    message: expect.stringContaining('soon'),
  });
});
