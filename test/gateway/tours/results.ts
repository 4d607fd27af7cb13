import type { Tour } from '../contract.js';

export const tour: Tour = async (caller) => {
  const { body } = await caller.post('/api/tools/execute_sql/invoke', {
    arguments: { sql: 'SELECT 1 AS one' },
  });
  await caller.get(`/api/calls/${body.call_id}/export`);
};
