import type { Tour } from '../contract.js';

export const tour: Tour = async (caller) => {
  const library = `/api/libraries/${(await caller.post('/api/libraries', { name: 'Policies' })).body.id}`;
  await caller.patch(library, { description: 'How we work' });
  await caller.get('/api/libraries');
  await caller.post(`${library}/mindmap`);
  const { body } = await caller.upload(`${library}/documents`, {
    'hr/leave.md': '# Leave\n\nAsk Ines Varga.',
  });
  const document = `${library}/documents/${body.items[0].file_id}`;
  for (const path of ['', '/documents', '/graph', '/mindmap']) await caller.get(library + path);
  await caller.get(`${document}/file`);
  await caller.delete(document);
  await caller.delete(library);
};
