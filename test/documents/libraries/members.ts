import { describe, expect, test } from 'vitest';
import { bodyOf } from '../../support/caller.js';
import { inOrder } from '../../support/scripted-model.js';
import { Library } from '../library.js';
import { cluster, holdReading, leave, model, search, team } from './rig.js';

const PARKING = { 'parking.md': '# Parking\n\nThe garage closes at dusk.' };
const PAY = { 'pay.md': '# Pay\n\nTamsin Okoro earns 91000 a year.' };

describe("a team's library", () => {
  test("is searched by every member, and a conversation's documents by its user alone", async () => {
    const { owner, editor, viewer } = await team();
    const library = await Library.named(editor, 'HR', {
      'staff.md': '# Staff\n\nTamsin Okoro leads the team.',
    });
    const own = await Library.of(viewer, PAY);
    expect((await search(viewer, 'Tamsin Okoro', { conversation: own.id })).passages).toHaveLength(2);
    expect(JSON.stringify(await search(owner, 'Tamsin Okoro'))).not.toContain('91000');
    const stranger = await cluster.createUser();
    expect(await search(stranger, 'Tamsin Okoro')).toMatchObject({ mode: 'bypass' });

    const [[secret], [shared]] = [await own.documents(), await library.documents()];
    const personal = await Library.of(editor.in(editor.id));
    const replies = await Promise.all([
      owner.post(`${library.path}/documents`, { file_ids: [secret.file_id] }),
      owner.get(`/api/libraries/${own.id}/documents`),
      owner.get(`${library.path}/documents/${secret.file_id}/file`),
      editor.post(`${personal.path}/documents`, { file_ids: [shared.file_id] }),
      stranger.get(`${library.path}/graph`),
      viewer.upload(`${library.path}/documents`, PARKING),
    ]);
    expect(replies.map(({ status }) => status)).toEqual([404, 404, 404, 404, 404, 403]);
    expect(await owner.invoke('generate_mindmap', { document_ids: [secret.file_id] })).toMatchObject({
      error: 'unknown_documents',
    });
  });

  test.each(['deleted', 'replaced', 'deleted with its library'])(
    "a document that is %s leaves every member's history and map",
    async (how) => {
      const { editor, viewer } = await team();
      await Library.named(editor, 'Site', PARKING);
      const library = await Library.named(editor, 'HR', PAY);
      const [{ file_id }] = await library.documents();
      const conversation_id = await viewer.createConversation();
      for (const query of ['garage', 'Tamsin Okoro', 'Map it']) await viewer.ask(query, { conversation_id });
      const held = async () => {
        await viewer.ask('garage', { conversation_id });
        const map = bodyOf(await viewer.get(`/api/conversations/${conversation_id}/mindmap`));
        return [JSON.stringify(model.requests.at(-1)!.body), map.mindmap_content];
      };
      for (const text of await held()) expect(text).toContain('91000');

      if (how === 'replaced') {
        await library.upload({ 'pay.md': '# Pay\n\nIt is private.' });
        await library.settled();
      } else await editor.delete(how === 'deleted' ? `${library.path}/documents/${file_id}` : library.path);
      for (const text of await held()) {
        expect(text).not.toContain('91000');
        expect(text).toContain('closes at dusk');
      }
    },
  );

  test("has a mind map that editors make, and a viewer's turn leaves alone", async () => {
    const { editor, viewer } = await team();
    const library = await Library.named(editor, 'Site', PARKING);
    const map = async () => bodyOf(await viewer.get(`${library.path}/mindmap`));
    expect((await viewer.post(`${library.path}/mindmap`)).status).toBe(403);
    expect(bodyOf(await editor.post(`${library.path}/mindmap`)).result.status).toBe('success');

    await library.upload(leave(25));
    await library.settled();
    expect((await viewer.ask('Map it')).tool_calls[0].result.document_count).toBe(2);
    expect(await map()).toMatchObject({ document_names: ['parking.md'], unmapped_documents: 1 });
    await editor.ask('Map it');
    expect(await map()).toMatchObject({ document_names: ['parking.md', 'leave.md'], unmapped_documents: 0 });
  });

  test('tells its progress to members, for as long as they are members', async () => {
    const { owner, editor, viewer } = await team();
    const [library, own] = [await Library.named(editor, 'HR'), await Library.of(editor, PAY)];
    const users = [owner, viewer, await cluster.createUser()];
    const [stays, leaves, stranger] = await Promise.all(users.map((user) => user.socket()));
    const sockets = [stays!, leaves!, stranger!];
    const watch = { type: 'subscribe', library_id: library.id };
    const refused = { type: 'rejected', error: { code: 'not_found' } };
    expect(await Promise.all(sockets.map((socket) => socket.request(watch)))).toMatchObject([
      { type: 'ok' },
      { type: 'ok' },
      refused,
    ]);
    expect(await stays!.request({ ...watch, library_id: own.id })).toMatchObject(refused);

    const read = async (files: Record<string, string>) => {
      const [{ file_id }] = await library.upload(files);
      await stays!.waitFor(
        ({ document }) => document?.file_id === file_id && document.status === 'completed',
      );
    };
    await read(PARKING);
    await leaves!.waitFor({ type: 'document_status', library_id: library.id, fraction: 1 });
    bodyOf(await owner.delete(`/api/workspaces/${owner.workspaceId}/members/${viewer.id}`));
    await leaves!.waitFor({ type: 'rejected', library_id: library.id });
    await read(leave(25));
    await stays!.request({ ...watch, type: 'unsubscribe' });
    await library.upload(PAY);
    await library.settled();

    // An answer comes after whatever was sent before it.
    await Promise.all(sockets.map((socket) => socket.request({ ...watch, type: 'unsubscribe' })));
    const told = sockets.map(({ frames }) => [
      ...new Set(frames.flatMap(({ document }) => document?.filename ?? [])),
    ]);
    expect(told).toEqual([['parking.md', 'leave.md'], ['parking.md'], []]);
    for (const socket of sockets) socket.close();
  });

  test('keeps a file that was attached from a conversation, when that and its user are deleted', async () => {
    const { owner, editor } = await team();
    const [library, own] = [
      await Library.named(editor, 'Site'),
      await Library.of(editor, { ...PARKING, ...PAY }),
    ];
    const [{ file_id }] = await own.documents();
    bodyOf(await editor.post(`${library.path}/documents`, { file_ids: [file_id] }));
    await library.settled();
    bodyOf(await editor.delete(own.path));
    bodyOf(await cluster.admin.delete(`/api/admin/users/${editor.id}`));
    expect((await search(owner, 'garage')).text).toContain('closes at dusk');
    expect(await (await owner.fetch('GET', `${library.path}/documents/${file_id}/file`)).text()).toBe(
      PARKING['parking.md'],
    );
    expect(await cluster.sql('SELECT id FROM files WHERE workspace_id = $1', [owner.workspaceId])).toEqual([
      { id: file_id },
    ]);
  });

  test('a deleted document leaves a later answer that quoted it and called another tool', async () => {
    const { editor, viewer } = await team();
    const library = await Library.named(editor, 'HR', { ...PAY, ...PARKING });
    const [{ file_id }] = await library.documents();
    const conversation_id = await viewer.createConversation();
    await viewer.ask('Tamsin Okoro', { conversation_id });
    model.script = inOrder({ text: 'It was 91000.', calls: [{ name: 'list_documents' }] }, 'Yes, 91000.');
    await viewer.ask('From which file?', { conversation_id });
    await editor.delete(`${library.path}/documents/${file_id}`);

    model.script = () => 'Gone.';
    await viewer.ask('Again?', { conversation_id });
    const sent = JSON.stringify(model.requests.at(-1)!.body);
    expect(sent).toContain('The library has 2 documents');
    expect(sent).not.toContain('91000');
  });

  test('goes on being read when its uploader has been deleted', async () => {
    const { owner, editor } = await team();
    const library = await Library.named(owner, 'HR');
    const hold = holdReading('25 days');
    bodyOf(await editor.upload(`${library.path}/documents`, leave(25)));
    await hold.reached;
    bodyOf(await cluster.admin.delete(`/api/admin/users/${editor.id}`));
    hold.release();
    await library.settled();
    expect(await library.documents()).toMatchObject([{ status: 'completed', warning: null }]);
    expect((await search(owner, 'leave')).text).toContain('25 days');
  });
});
