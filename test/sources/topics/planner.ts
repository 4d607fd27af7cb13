import { describe, expect, it } from 'vitest';
import { connected, createShop } from './rig.js';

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
