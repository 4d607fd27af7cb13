import { createPostgresSource } from '../../support/source-databases.js';
import type { Tour } from '../contract.js';

export const tour: Tour = async (caller) => {
  const { url, drop } = await createPostgresSource('CREATE TABLE orders (id int PRIMARY KEY, note text)');
  try {
    await caller.post('/api/sources/test', { url });
    const source = `/api/sources/${(await caller.post('/api/sources', { name: 'shop', url })).body.id}`;
    await caller.patch(source, { description: 'The shop' });
    await caller.patch(`${source}/tables/public.orders`, { columns: [{ name: 'note', hidden: true }] });
    await caller.post(`${source}/test`);
    await caller.post(`${source}/refresh`);
    for (const path of ['/api/sources', source, `${source}/tables`]) await caller.get(path);
    await caller.delete(source);
  } finally {
    await drop();
  }
};
