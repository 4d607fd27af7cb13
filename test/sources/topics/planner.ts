import { describe, expect, it } from 'vitest';
import { connected, createShop } from './rig.js';

it('the offline planner finds a table among more than a result can list', async () => {
  const many = Array.from({ length: 250 }, (_, at) => `CREATE TABLE archive_${at} (flag boolean);`);
  const { user } = await connected((await createShop('postgres', many.join(''))).url);
  expect((await user.ask('/tables')).answer).toContain('There are more.');
  expect((await user.ask('how many orders')).answer).toMatch(/^Number of rows in orders[^]*\| 3 \|/);
});

describe.each(['postgres', 'mysql'] as const)('the offline planner on %s', (kind) => {
  it('lists, describes and sums a source, and declines the rest', async () => {
    const { user } = await connected((await createShop(kind)).url, { tables: ['customers', 'orders'] });
    const answer = async (question: string) => (await user.ask(question)).answer;
    expect(await answer('Which tables do I have?')).toMatch(/\| orders \\?\(shop\\?\) \|.*\| 5 \| ≈ 3 \|/);
    expect(await answer('the columns of orders')).toMatch(/\| amount \| (numeric|decimal)/);
    expect(await answer('average amount by status')).toMatch(/\| PAID \| 15\.150* \|/);
    expect(await answer('total amount by month')).toMatch(/\| 2025-02 \| 20\.20? \|/);
    expect(await answer('median amount')).toMatch(kind === 'postgres' ? /\| 10\.1 \|/ : /^I find no median/);
    expect(await answer('how many cancelled orders')).toMatch(/^\*\*I did not understand "cancelled"/);
    expect(await answer('set the status of order 1 to VOID')).toMatch(/read-only/);

    await user.importTable('orders.csv', 'amount\n7');
    expect(await answer('total amount')).toMatch(/^Several tables fit/);
  });
});
