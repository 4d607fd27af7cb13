import { expect, it } from 'vitest';
import { connected, createShop, type Kind } from './rig.js';

it.each<Kind>(['postgres', 'mysql'])(
  'exports the whole result of a %s source, but no column hidden since',
  async (kind) => {
    const shop = await connected((await createShop(kind)).url);
    const pathOf = async (sql: string) => {
      const { body } = await shop.user.post('/api/tools/execute_sql/invoke', { arguments: { sql } });
      expect(body.result).toMatchObject({ status: 'success' });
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
