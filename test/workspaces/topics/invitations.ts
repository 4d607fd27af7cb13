import { describe, expect, it } from 'vitest';
import { expectRefusal } from '../../gateway/support.js';
import { bodyOf, Caller } from '../../support/caller.js';
import { cluster, createTeam, elsewhere, listed, type Team } from './rig.js';

const nobody = () => new Caller(cluster.url, '');
const preview = (code: string) => nobody().post('/api/invitations/preview', { code });
const signUp = (code: string) => nobody().post('/api/invitations/sign-up', { code, name: 'Nina' });
const accept = (user: Caller, code: string) => user.post('/api/invitations/accept', { code });
const allowNewcomers = ({ id }: Caller, invites_newcomers: boolean) =>
  cluster.admin.patch(`/api/admin/users/${id}`, { invites_newcomers });

describe('an invitation', () => {
  it('is stored as a hash, and lets in no more than it says', async () => {
    const team = await createTeam();
    const { code } = await team.invite({ role: 'editor', max_uses: 2 });
    expect(JSON.stringify([await cluster.sql('SELECT * FROM invitations'), cluster.logs])).not.toContain(
      code,
    );
    expect(bodyOf(await preview(code))).toMatchObject({
      workspace_name: 'Finance',
      role: 'editor',
      invited_by: 'Olga',
    });
    expect(bodyOf(await accept(team.owner, code)).role).toBe('owner');

    const users = await Promise.all([1, 2, 3, 4].map(() => cluster.createUser()));
    const replies = await Promise.all(
      users.map((user, index) => accept(index % 2 ? elsewhere(user) : user, code)),
    );
    expect(replies.map(({ body }) => String(body.role ?? body.error.code)).sort()).toEqual([
      'editor',
      'editor',
      'invalid_invitation',
      'invalid_invitation',
    ]);
    const joined = users[replies.findIndex(({ status }) => status === 200)]!;
    expect(bodyOf(await accept(joined, code)).id).toBe(team.id);
    expect(await listed(team.owner, `${team.path}/invitations`)).toEqual([]);
  });

  const endings: Record<string, (team: Team, maker: Caller, id: string) => Promise<unknown>> = {
    'it is revoked': (team, _maker, id) => team.owner.delete(`${team.path}/invitations/${id}`),
    'it expires': (_team, _maker, id) =>
      cluster.sql('UPDATE invitations SET expires_at = now() WHERE id = $1', [id]),
    'its maker is removed': (team, maker) => team.remove(maker),
    'its maker is suspended': (_team, maker) =>
      cluster.admin.patch(`/api/admin/users/${maker.id}`, { suspended: true }),
    'its maker is demoted, if only for a while': async (team, maker) => {
      await team.setRole(maker, 'editor');
      await team.setRole(maker, 'owner');
    },
  };
  it.each(Object.keys(endings))('ends when %s', async (ending) => {
    const team = await createTeam();
    const maker = await team.add('owner');
    const { id, code } = await team.invite({}, maker);
    expect((await preview(code)).status).toBe(200);
    await endings[ending]!(team, maker, id);
    expectRefusal(await preview(code), 404, 'invalid_invitation');
    expectRefusal(await accept(await cluster.createUser(), code), 404, 'invalid_invitation');
  });

  it('does not let back in someone who was removed after it was made', async () => {
    const team = await createTeam();
    const [user, { code }] = await Promise.all([cluster.createUser(), team.invite({ max_uses: 30 })]);
    await accept(user, code);
    await team.remove(user);
    expectRefusal(await accept(user, code), 404, 'invalid_invitation');
    expect(bodyOf(await accept(user, (await team.invite()).code)).role).toBe('viewer');
  });

  it('makes an account only while the operator allows its maker that', async () => {
    const team = await createTeam();
    expectRefusal(await signUp((await team.invite()).code), 403, 'account_required');
    expectRefusal(await team.owner.post(`${team.path}/invitations`, { sign_up: true }), 403, 'forbidden');

    await allowNewcomers(team.owner, true);
    const { code } = await team.invite({ role: 'owner' });
    const replies = await Promise.all([signUp(code), signUp(code)]);
    expect(replies.map(({ status }) => status).sort((a, b) => a - b)).toEqual([201, 404]);
    expect(await cluster.sql("SELECT FROM users WHERE name = 'Nina'")).toHaveLength(1);
    const nina = new Caller(cluster.url, replies.find(({ status }) => status === 201)!.body.user.api_key);
    expect((await team.invite({}, nina)).sign_up).toBe(false);

    const later = await team.invite();
    await allowNewcomers(team.owner, false);
    expectRefusal(await signUp(later.code), 403, 'account_required');
  });
});
