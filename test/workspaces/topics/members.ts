import { describe, expect, it, vi } from 'vitest';
import { callThenReport, expectRefusal, NO_SUCH_ID, RAISE, SALES } from '../../gateway/support.js';
import { bodyOf } from '../../support/caller.js';
import {
  cluster,
  createTeam,
  createTeamWithSales,
  elsewhere,
  listed,
  MAX_WORKSPACES,
  model,
  PIXEL,
  STORAGE_MB,
  TOKENS_PER_DAY,
} from './rig.js';

describe('a workspace', () => {
  it('is listed after the personal one, with the role there', async () => {
    const team = await createTeam(' 财务 ');
    const viewer = await team.add('viewer');
    expect(bodyOf(await viewer.get('/api/workspaces')).items).toEqual([
      { id: viewer.id, name: 'viewer', role: 'owner', personal: true, external_id: null },
      { id: team.id, name: '财务', role: 'viewer', personal: false, external_id: null },
    ]);
    expectRefusal(await viewer.post('/api/workspaces', { name: ' ' }), 400, 'invalid_request', /name/);
    for (const id of [NO_SUCH_ID, 'nobody'])
      expectRefusal(await team.setRole({ id }, 'viewer'), 404, 'not_found');
  });

  it("takes no members and can't be left or deleted if it is personal", async () => {
    const [user, other] = await Promise.all([cluster.createUser(), cluster.createUser()]);
    const path = `/api/workspaces/${user.id}`;
    const replies = await Promise.all([
      user.request('PUT', `${path}/members/${other.id}`, { role: 'viewer' }),
      user.post(`${path}/invitations`, {}),
      user.delete(`${path}/members/${user.id}`),
      user.delete(path),
    ]);
    for (const reply of replies) expectRefusal(reply, 409, 'personal_workspace');
  });

  it('counts against its maker until it is deleted, also when they have left it', async () => {
    const team = await createTeam();
    const heir = await team.add('owner');
    await team.remove(team.owner);
    const create = () => team.owner.post('/api/workspaces', { name: 'More' });
    const replies = await Promise.all(Array.from({ length: MAX_WORKSPACES + 2 }, create));
    expect(replies.filter(({ status }) => status === 201)).toHaveLength(MAX_WORKSPACES - 1);
    expectRefusal(await create(), 409, 'workspace_limit', /max_workspaces/);
    await heir.delete(team.path);
    expect((await create()).status).toBe(201);
  });

  it("takes a library's name as one line, and null for an agent's starters as none", async () => {
    const { owner } = await createTeam();
    expectRefusal(
      await owner.post('/api/libraries', { name: 'HR\n[2] x' }),
      400,
      'invalid_request',
      /one line/,
    );
    const { id } = bodyOf(await owner.post('/api/agents', { name: 'Analyst', starters: ['Why?'] }));
    expect(bodyOf(await owner.patch(`/api/agents/${id}`, { name: 'Clerk' })).starters).toEqual(['Why?']);
    expect(bodyOf(await owner.patch(`/api/agents/${id}`, { starters: null })).starters).toEqual([]);
  });

  it('keeps images and idempotency keys to itself', async () => {
    const { owner } = await createTeam();
    const alone = owner.in(owner.id);
    const image = bodyOf(await owner.upload('/api/images', { 'dot.png': PIXEL }));
    expect([await listed(owner, '/api/images'), await listed(alone, '/api/images')]).toEqual([
      [image.id],
      [],
    ]);

    model.script = () => 'Hello.';
    for (const caller of [owner, alone]) {
      await caller.ask('Hi');
      expect(model.requests.at(-1)!.tools.includes('analyze_image')).toBe(caller === owner);
    }
    for (const [path, body, field] of [
      ['/api/turns', { query: 'Hello?' }, 'id'],
      ['/api/tools/inspect_tables/invoke', { arguments: {} }, 'call_id'],
    ] as const) {
      const ids = [];
      for (const caller of [owner, alone, owner, alone])
        ids.push(bodyOf(await caller.post(path, body, { 'idempotency-key': 'same' }))[field]);
      expect(ids.slice(2)).toEqual(ids.slice(0, 2));
      expect(ids[0]).not.toBe(ids[1]);
    }
  });
});

describe('a limit', () => {
  it("on storage is the workspace's", async () => {
    const team = await createTeam();
    const editor = await team.add('editor');
    const overHalf = { 'big.png': Buffer.concat([PIXEL], STORAGE_MB * 600_000) };
    bodyOf(await team.owner.upload('/api/images', overHalf));
    expectRefusal(await editor.upload('/api/images', overHalf), 413, 'storage_limit');
    bodyOf(await team.owner.in(team.owner.id).upload('/api/images', overHalf));
  });

  it("on storage leaves a viewer a tenth, and all viewers half, so they can't shut the editors out", async () => {
    const team = await createTeam();
    const image = (share: number) => ({
      'a.png': Buffer.concat([PIXEL], Math.floor(share * STORAGE_MB * 2 ** 20)),
    });
    const viewer = await team.add('viewer');
    const both = await Promise.all(
      [viewer, elsewhere(viewer)].map((via) => via.upload('/api/images', image(0.06))),
    );
    expect(both.filter(({ status }) => status === 201).length).toBeLessThan(2);
    const documents = `/api/conversations/${await viewer.createConversation()}/documents`;
    expectRefusal(await viewer.upload(documents, image(0.11)), 413, 'storage_limit', /A viewer's .* 10%/);

    const demoted = await team.add('editor');
    bodyOf(await demoted.upload('/api/images', image(0.5)));
    await team.setRole(demoted, 'viewer');
    expectRefusal(await viewer.upload('/api/images', image(0.01)), 413, 'storage_limit', /All viewers'/);
    bodyOf(await team.owner.upload('/api/images', image(0.4)));
  });

  it("on storage doesn't count what a former member has left, unless they gave it to a library", async () => {
    const team = await createTeam();
    const editor = await team.add('editor');
    const file = (name: string) => ({ [name]: Buffer.alloc(STORAGE_MB * 400_000, name) });
    const documents = `/api/conversations/${await editor.createConversation()}/documents`;
    const [given] = bodyOf(await editor.upload(documents, { ...file('a.bin'), ...file('b.bin') })).items;
    const library = `/api/libraries/${bodyOf(await editor.post('/api/libraries', { name: 'HR' })).id}/documents`;
    bodyOf(await editor.post(library, { file_ids: [given.file_id] }));
    expectRefusal(await team.owner.upload(library, file('c.bin')), 413, 'storage_limit');

    await team.remove(editor);
    bodyOf(await team.owner.upload(library, file('c.bin')));
    expectRefusal(await team.owner.upload(library, file('d.bin')), 413, 'storage_limit');
  });

  it('on storage that refuses a new version marks the old one as out of date', async () => {
    const { owner } = await createTeam();
    const library = `/api/libraries/${bodyOf(await owner.post('/api/libraries', { name: 'HR' })).id}`;
    const old = { 'leave.md': 'Staff get 20 days of leave.', 'gate.md': 'The gate opens at six.' };
    bodyOf(await owner.upload(`${library}/documents`, old));
    await vi.waitFor(
      async () => expect(bodyOf(await owner.get(library)).documents.completed).toBe(2),
      20_000,
    );

    const files = { 'big.md': Buffer.alloc(2 * STORAGE_MB * 2 ** 20), ...old, 'leave.md': 'Now 25 days.' };
    for (const _again of [1, 2])
      expectRefusal(await owner.upload(`${library}/documents`, files), 413, 'storage_limit');
    expect(bodyOf(await owner.get(`${library}/documents?status=failed`)).items).toMatchObject([
      { filename: 'leave.md', error: expect.stringContaining('storage_mb') },
    ]);
    expect((await owner.invoke('query_knowledge_graph', { query: 'leave' })).raw_data.chunks).toMatchObject([
      { filename: 'leave.md', newer_version: 'failed' },
    ]);
    expect(await cluster.sql('SELECT FROM files WHERE workspace_id = $1', [owner.workspaceId])).toHaveLength(
      3,
    );
  });

  it("on tokens is the user's", async () => {
    const team = await createTeam();
    const viewer = await team.add('viewer');
    model.script = () => ({ text: 'Long.', usage: { prompt_tokens: TOKENS_PER_DAY, completion_tokens: 1 } });
    await viewer.ask('Hi');
    expectRefusal(await viewer.in(viewer.id).post('/api/turns', { query: 'Hi' }), 429, 'token_limit');
    expect((await team.owner.ask('Hi')).status).toBe('completed');
  });
});

describe('the last owner', () => {
  it("can't leave or step down, and a suspended owner is no successor", async () => {
    const team = await createTeam();
    const [editor, suspended] = [await team.add('editor'), await team.add('owner')];
    await cluster.admin.patch(`/api/admin/users/${suspended.id}`, { suspended: true });
    expectRefusal(await team.remove(team.owner), 409, 'last_owner');
    expectRefusal(await team.setRole(team.owner, 'editor'), 409, 'last_owner');
    expect((await team.remove({ id: editor.id.toUpperCase() }, editor)).status).toBe(204);
  });

  it.each(['leave', 'step down', 'remove each other', 'demote each other'])(
    'stays when all owners %s at once',
    async (what) => {
      const team = await createTeam();
      const owners = [team.owner, elsewhere(await team.add('owner'))];
      const replies = await Promise.all(
        owners.map((by, index) => {
          const target = owners[what.endsWith('other') ? 1 - index : index]!;
          return /leave|remove/.test(what) ? team.remove(target, by) : team.setRole(target, 'viewer', by);
        }),
      );
      expect(replies.filter(({ status }) => status < 300)).toHaveLength(1);
      const left = await cluster.sql("SELECT FROM members WHERE workspace_id = $1 AND role = 'owner'", [
        team.id,
      ]);
      expect(left).toHaveLength(1);
    },
  );
});

describe('a change', () => {
  it('says who asked, approved and undid it, and outlives them', async () => {
    const team = await createTeamWithSales();
    const editor = await team.add('editor', 'Edna');
    await editor.importTable('sales.csv', SALES, { if_exists: 'append' });
    model.script = callThenReport(RAISE);
    const turn = await editor.ask('Raise it.');
    await editor.post(`/api/turns/${turn.id}/approvals`, { call_id: turn.tool_calls[0].id, approved: true });
    await editor.waitForTurn(turn.id);
    const { change_id } = await editor.invoke(RAISE.name, RAISE.arguments);
    bodyOf(await team.owner.post(`/api/changes/${change_id}/undo`));

    const history = async () => bodyOf(await team.owner.get(`/api/tables/${team.table.id}/changes`)).items;
    const byEdna = { user_id: editor.id, user_name: 'Edna' };
    expect(await history()).toMatchObject([
      { ...byEdna, approved_by: null, undone_by: team.owner.id, undone_by_name: 'Olga' },
      { ...byEdna, approved_by: editor.id, approved_by_name: 'Edna', undone_by: null },
      { ...byEdna, kind: 'append', approved_by: null },
      { kind: 'create', user_id: team.owner.id, user_name: 'Olga' },
    ]);
    bodyOf(await cluster.admin.delete(`/api/admin/users/${editor.id}`));
    expect((await history())[1]).toMatchObject({ user_id: editor.id, user_name: null, can_undo: true });
  });
});
