import type { Tour } from '../contract.js';

export const tour: Tour = async (caller) => {
  const created = await caller.post('/api/terms', { term: 'Churn', definition: 'No order for 90 days.' });
  const term = `/api/terms/${created.body.id}`;
  await caller.patch(term, { synonyms: ['流失'] });
  await caller.get(term);
  await caller.get('/api/terms');
  await caller.delete(term);
};
