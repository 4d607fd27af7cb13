import type { Tour } from '../contract.js';

export const tour: Tour = async (caller) => {
  const agent = `/api/agents/${(await caller.post('/api/agents', { name: 'Analyst' })).body.id}`;
  await caller.patch(agent, { tools: ['execute_sql'], starters: ['Total by region?'] });
  await caller.get(agent);
  await caller.get('/api/agents');
  await caller.delete(agent);
};
