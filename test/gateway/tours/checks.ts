import { expect, vi } from 'vitest';
import type { Tour } from '../contract.js';

export const tour: Tour = async (caller) => {
  const query = `/api/queries/${(await caller.post('/api/queries', { question: 'One', sql: 'SELECT 1' })).body.id}`;
  await caller.patch(query, { question: 'What is one?' });
  await caller.post(`${query}/run`);

  const evaluation = `/api/evaluations/${(await caller.post('/api/evaluations')).body.id}`;
  await vi.waitFor(async () => expect((await caller.get(evaluation)).body.status).toBe('completed'), {
    timeout: 30_000,
    interval: 300,
  });
  await caller.post(`${evaluation}/cancel`);

  const turn = await caller.ask('What is one?');
  const feedback = `/api/turns/${turn.id}/feedback`;
  await caller.request('PUT', feedback, { rating: 'up' });
  await caller.patch(`/api/feedback/${turn.id}`, { reviewed: true });

  for (const path of ['/api/queries', query, '/api/evaluations', '/api/feedback']) await caller.get(path);
  for (const path of [query, evaluation, feedback]) await caller.delete(path);
};
