import type { Tour } from '../contract.js';

export const tour: Tour = async (owner, cluster, contract) => {
  await cluster.admin.patch(`/api/admin/users/${owner.id}`, { invites_newcomers: true });
  const colleague = contract.checking(await cluster.createUser());
  const workspace = `/api/workspaces/${(await owner.post('/api/workspaces', { name: 'Finance' })).body.id}`;
  await owner.patch(workspace, { name: 'Accounts' });

  const { id, code } = (await owner.post(`${workspace}/invitations`, { max_uses: 3 })).body;
  await colleague.post('/api/invitations/preview', { code });
  await colleague.post('/api/invitations/accept', { code });
  await colleague.post('/api/invitations/sign-up', { code, name: 'Grace' });
  await owner.request('PUT', `${workspace}/members/${colleague.id}`, { role: 'editor' });
  for (const path of ['', '/members', '/invitations']) await owner.get(workspace + path);
  for (const path of [`/invitations/${id}`, `/members/${colleague.id}`, ''])
    await owner.delete(workspace + path);
};
