import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Toolyard } from '@toolyard/client';
import { describe, expect, test } from 'vitest';
import { bodyOf } from '../../support/caller.js';
import { Library, samples } from '../library.js';
import { cluster, extractions, leave, model, search } from './rig.js';

const DESK = { 'desk.md': '# Heron Desk\n\nIts frame comes from Norvik Steel.' };
const STEEL = { 'steel.md': '# Norvik Steel\n\nBased in Port Halden.' };
const TIMBER = { 'timber.md': '# Oakhollow Timber\n\nThe desk top is made in Corran Valley.' };
const QUESTION = 'Where is the Heron Desk frame made?';

describe('a library', () => {
  test('is made, renamed and deleted, and its name is its own', async () => {
    const user = await cluster.createUser();
    const { libraries } = new Toolyard({ url: cluster.url, token: user.key });
    const { id } = await libraries.create({ name: ' Policies ', description: 'How we work' });
    await expect(libraries.create({ name: 'POLICIES' })).rejects.toMatchObject({ code: 'library_exists' });
    expect(await libraries.update(id, { name: 'HR' })).toMatchObject({
      name: 'HR',
      description: 'How we work',
    });
    const files = ['a/cafe\u0301.md', 'b/café.md'].map((name) => new File([name], name));
    const { items } = await libraries.documents.upload(id, files);
    expect(items.map(({ filename }) => filename)).toEqual(['a/café.md', 'b/café.md']);
    expect((await libraries.documents.list(id, { search: 'B/CAFE\u0301' })).items).toHaveLength(1);
    await expect(libraries.documents.upload(id, files, { if_exists: 'keep' })).rejects.toMatchObject({
      status: 400,
    });

    const own = await Library.of(user, DESK);
    expect((await libraries.list()).items).toMatchObject([{ id }]);
    await expect(libraries.get(own.id)).rejects.toMatchObject({ status: 404 });
    await libraries.delete(id);
    expect(await cluster.sql('SELECT FROM files WHERE workspace_id = $1', [user.id])).toHaveLength(1);
  });

  test('and a conversation are one corpus, in which a file counts once', async () => {
    const [alone, spread] = [await cluster.createUser(), await cluster.createUser()];
    const together = await Library.of(alone, { ...DESK, ...STEEL, ...TIMBER });
    const products = await Library.named(spread, 'Products', DESK);
    await Library.named(spread, 'Suppliers', { ...STEEL, 'copy.md': DESK['desk.md'] });
    const own = await Library.of(spread, TIMBER);

    const found = ({ passages, raw_data }: any) => [
      passages.map(({ content }: any) => content),
      raw_data.entities.map(({ entity_name, mentions }: any) => [entity_name, mentions]),
      raw_data.metadata.searched_chunks,
    ];
    for (const mode of ['naive', 'local', 'global', 'mix'])
      expect(found(await search(spread, QUESTION, { mode, conversation: own.id }))).toEqual(
        found(await search(alone, QUESTION, { mode, conversation: together.id })),
      );

    const { passages, result } = await search(spread, QUESTION);
    const [{ upload_time }] = await products.documents();
    expect(passages).toMatchObject([
      { library: 'Products', library_id: products.id, upload_time },
      { library: 'Suppliers' },
    ]);
    expect(result).toContain(`(library Products, uploaded ${upload_time.slice(0, 10)})`);
    expect(JSON.stringify(await products.graph())).not.toContain('Port Halden');
  });

  test("is cited in a new conversation, and kept from an agent that doesn't have it", async () => {
    const user = await cluster.createUser();
    const [hr, empty] = [await Library.named(user, 'HR', leave(25)), await Library.named(user, 'Empty')];
    const products = await Library.named(user, 'Products', DESK);
    const { citations } = await user.ask('How much leave?');
    expect(citations[0]).toMatchObject({ library: 'HR', library_id: hr.id, upload_time: expect.any(String) });

    bodyOf(await user.post('/api/agents', { name: 'Sales', library_ids: [products.id] }));
    const { answer } = await user.ask('Heron Desk and leave', { agent: 'Sales' });
    expect(answer).toContain('Norvik');
    expect(answer).not.toContain('25 days');
    bodyOf(await user.post('/api/agents', { name: 'Bare', library_ids: [empty.id] }));
    await user.ask('How much leave?', { agent: 'Bare' });
    expect(model.requests.at(-1)!.tools).not.toContain('query_knowledge_graph');
  });

  test("is searched through /v1, /mcp and a direct call, each within an agent's libraries", async () => {
    const user = await cluster.createUser();
    await Library.named(user, 'Suppliers', STEEL);
    const products = await Library.named(user, 'Products', DESK);
    const own = await Library.of(user, TIMBER);
    bodyOf(await user.post('/api/agents', { name: 'Sales', library_ids: [products.id] }));
    const name = 'query_knowledge_graph';
    const query = 'Heron Desk, Norvik Steel and Oakhollow Timber';

    const doors = async (agent?: string, conversation_id?: string) => {
      const headers: Record<string, string> = conversation_id ? { 'x-conversation-id': conversation_id } : {};
      const mcp = new Client({ name: 'host', version: '1' });
      const requestInit = { headers: { ...headers, authorization: `Bearer ${user.key}` } };
      const url = new URL(agent ? `/mcp?agent=${agent}` : '/mcp', cluster.url);
      await mcp.connect(new StreamableHTTPClientTransport(url, { requestInit }));
      const chat = {
        model: agent ? `toolyard/${agent}` : 'toolyard',
        messages: [{ role: 'user', content: query }],
      };
      const replies = [
        bodyOf(await user.post('/v1/chat/completions', chat, headers)),
        await mcp.callTool({ name, arguments: { query } }),
        bodyOf(
          await user.post(`/api/tools/${name}/invoke`, { arguments: { query }, agent, conversation_id }),
        ),
      ];
      await mcp.close();
      return replies.map((reply) =>
        [...new Set(JSON.stringify(reply).match(/(desk|steel|timber)(?=\.md)/g))].sort().join(),
      );
    };
    expect(await doors()).toEqual(Array(3).fill('desk,steel'));
    expect(await doors(undefined, own.id)).toEqual(Array(3).fill('desk,steel,timber'));
    expect(await doors('Sales', own.id)).toEqual(Array(3).fill('desk,timber'));

    const [{ file_id }] = (await user.invoke('list_documents', { library: 'Suppliers' })).documents;
    const asSales = async (tool: string, input: object) =>
      bodyOf(await user.post(`/api/tools/${tool}/invoke`, { arguments: input, agent: 'Sales' })).result;
    expect([
      await asSales('list_documents', {}),
      await asSales('generate_mindmap', { library: 'Suppliers' }),
      await asSales('generate_mindmap', { document_ids: [file_id] }),
    ]).toMatchObject([{ document_count: 1 }, { error: 'unknown_library' }, { error: 'unknown_documents' }]);
  });

  test('has one graph of all its documents, which follows a replacement', async () => {
    const library = await Library.named(await cluster.createUser(), 'Products', { ...DESK, ...STEEL });
    const around = async () => JSON.stringify(await library.graph('?entity=Norvik Steel'));
    expect(await around()).toMatch(/Heron Desk/);
    expect(await around()).toMatch(/Port Halden/);
    await library.upload({ 'steel.md': '# Norvik Steel\n\nBased in Cape Orrin.' });
    await library.settled();
    expect(await around()).toMatch(/Cape Orrin/);
    expect(await around()).not.toMatch(/Port Halden/);
  });

  test('gives its index to an attachment and to a moved file, with no second reading', async () => {
    const user = await cluster.createUser();
    const files = { ...samples('annual-review.pdf'), ...leave(25) };
    const library = await Library.named(user, 'HR', files);
    const answers = async (conversation?: string) => [
      (await search(user, 'Why was the Firefly Lamp recalled?', { conversation })).text,
      (await search(user, 'holiday', { conversation })).text,
    ];
    const expected = await answers();
    expect(expected[1]).toContain('25 days');
    const [asked, originals] = [extractions(), await library.documents()];
    const file_ids = originals.map(({ file_id }) => file_id);
    // With no bytes left, a second reading would fail.
    await cluster.sql('DELETE FROM file_pieces WHERE file_id = ANY($1)', [file_ids]);

    const own = await Library.of(user);
    bodyOf(await user.post(`${own.path}/documents`, { file_ids }));
    await library.upload(
      Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`old/${name}`, bytes])),
    );
    expect([await own.settled(), await library.settled()]).toMatchObject([
      { completed: 2 },
      { completed: 4 },
    ]);
    expect(extractions()).toBe(asked);
    for (const id of file_ids) await user.delete(`${library.path}/documents/${id}`);
    expect(await answers()).toEqual(expected);
    await user.delete(library.path);
    expect(await answers(own.id)).toEqual(expected);
  });

  test('is listed for the model a page at a time, and can be updated when it is full', async () => {
    const user = await cluster.createUser();
    const notes = Array.from({ length: 60 }, (_, i) => [`note-${i}.txt`, 'The gate opens.']);
    const library = await Library.named(user, 'Notes');
    // One reading, which the others copy.
    for (const part of [notes.slice(0, 1), notes.slice(1)]) {
      await library.upload(Object.fromEntries(part));
      await library.settled();
    }
    const list = (input: object) => user.invoke('list_documents', input);
    const first = await list({});
    expect(first).toMatchObject({
      document_count: 60,
      truncated: true,
      message: expect.stringContaining('offset 50'),
    });
    expect([first.documents.length, (await list({ offset: 50 })).documents.length]).toEqual([50, 10]);
    expect((await list({ library: 'notes', search: '-59' })).documents).toMatchObject([{ library: 'Notes' }]);
    expect(await list({ library: 'Other' })).toMatchObject({ error: 'unknown_library' });

    expect((await user.upload(`${library.path}/documents`, DESK)).body.error.code).toBe('too_many_documents');
    await library.upload({ 'note-1.txt': 'The gate is shut.' });
    expect(await library.settled()).toMatchObject({ completed: 60 });
  });
});
