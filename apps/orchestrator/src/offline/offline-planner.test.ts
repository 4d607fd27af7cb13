import { expect, test } from 'vitest';
import { OfflinePlanner } from './offline-planner.js';

test("a result's hints stand beside its figure", async () => {
  const result = JSON.stringify({
    columns: ['n'],
    rows: [[0]],
    total_rows: 1,
    hints: ['Rows may be missing'],
  });
  const request: any = {
    exchanges: [{ query: '/sql SELECT 0', replies: [{ calls: [{ result }] }] }],
    tools: [{ name: 'execute_sql' }],
  };
  const reply = await new OfflinePlanner(false).reply(request, { text() {}, reasoning() {} });
  expect(reply.text).toContain('| 0 |\n\n> Rows may be missing');
});

test.each([
  ['/sql DELETE FROM sales', {}, /^You denied it/],
  ['/sql DELETE FROM sales', { expired: true }, /^The time to approve it ran out/],
  ['/sql DELETE FROM 销售', { expired: true }, /^等待批准已超时/],
])('%s, not approved with %j', async (query, fields, answer) => {
  const result = JSON.stringify({ status: 'error', error: 'denied', message: 'Not run.', ...fields });
  const request: any = {
    exchanges: [{ query, replies: [{ calls: [{ result }] }] }],
    tools: [{ name: 'modify_user_data' }],
  };
  const reply = await new OfflinePlanner(false).reply(request, { text() {}, reasoning() {} });
  expect(reply.text).toMatch(answer);
});
