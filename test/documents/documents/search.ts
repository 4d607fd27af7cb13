import { Graph } from '@toolyard/contracts';
import { describe, expect, test } from 'vitest';
import { Library } from '../library.js';
import { cluster, library, user } from './rig.js';

const namesOf = (entities: any[]) => entities.map(({ entity_name }) => entity_name);

describe('search', () => {
  test.each([
    ['What is the refund policy?', 'handbook.md', null, 'within 30 days of delivery'],
    ['Why was the Firefly Lamp recalled?', 'annual-review.pdf', 2, 'could overheat'],
    ['谁负责审批退款？', '供应商手册.md', null, '周启明'],
  ])('%s', async (question, filename, page, words) => {
    const { raw_data, mode, query } = await library.query(question);
    expect({ mode, query }).toEqual({ mode: 'mix', query: question });
    expect(raw_data.chunks[0]).toMatchObject({ filename, page, content: expect.stringContaining(words) });
  });

  test('mix follows a name to a passage that shares no word with the question', async () => {
    const own = await Library.of(user, {
      'a.md': '# Heron Desk\n\nIts frame comes from Norvik Steel.',
      'b.md': '# Norvik Steel\n\nBased in Port Halden.',
      'c.md': '# Oakhollow Timber\n\nBased in Corran Valley.',
    });
    const found = async (mode: string) =>
      (await own.query('Where is the Heron Desk frame made?', mode)).raw_data.chunks.map(
        ({ filename }: any) => filename,
      );
    expect(await found('naive')).toEqual(['a.md']);
    expect(await found('mix')).toEqual(['a.md', 'b.md']);
  });

  test('a name links up to 100 passages, and a copy of a file does not count', async () => {
    const orders = Array.from({ length: 99 }, (_, i) => `# ${i}\n\nSent to Norvik Steel.\n\n`).join('');
    const own = await Library.of(user, {
      'a.md': '# Heron Desk\n\nIts frame comes from Norvik Steel.',
      'orders.md': orders,
      'copy.md': orders,
    });
    const found = async () => (await own.query('Where is the Heron Desk frame made?')).raw_data.chunks;
    expect((await found()).length).toBeGreaterThan(1);
    await own.upload({ 'more.md': 'Paid to Norvik Steel.' });
    await own.settled();
    expect(await found()).toHaveLength(1);
  });

  test('a clause is found by its number, a figure as it is written, and a word of one character', async () => {
    const own = await Library.of(user, {
      'lease.md': [
        '# 1 Parties\n\nClause 3 and clause 2.2 bind both. See clause 3.',
        '# 2 Rent\n\n2.1 It is due on day 2.',
        '# Late rent\n\n2.2 Interest is charged.',
        '# 3 Deposit\n\nIt is returned in full.',
        '# Seal\n\nIt lasts 10⁶ cycles in H₂O, at this price¹.',
        '# Room\n\nNumber 106 has 20 m².',
      ].join('\n\n'),
      '规则.md':
        '# 总则\n\n第二条 依照第三条办理。\n\n# 访客\n\n第三条 须登记。\n\n# 水质\n\n第十三条 汞和镉均未检出。',
    });
    const expected = {
      'What does clause 3 say?': 'returned',
      '2.2': 'Interest',
      第三条: '须登记',
      第13条是什么: '未检出',
      '汞呢？': '未检出',
      H2O: 'cycles',
      '10^6': 'cycles',
      price: 'cycles',
      m2: 'Number',
    };
    for (const mode of ['naive', 'mix']) {
      for (const [query, words] of Object.entries(expected))
        expect((await own.query(query, mode)).raw_data.chunks[0]?.content, `${mode}: ${query}`).toContain(
          words,
        );
    }
    expect((await own.query('106', 'naive')).raw_data.chunks).toMatchObject([{ section: 'Room' }]);
  });

  test('naive gives passages alone, local an entity with its neighbours, and global relationships', async () => {
    const ask = async (mode: string) =>
      (await library.query('Did Greta Lindqvist see the storm?', mode)).raw_data;
    expect(await ask('naive')).toMatchObject({ entities: [], relationships: [] });

    const local = await ask('local');
    expect(local.entities[0]).toMatchObject({
      entity_name: 'Greta Lindqvist',
      entity_type: 'person',
      mentions: 4,
    });
    expect(namesOf(local.entities)).toContain('Saltmarsh Works');
    for (const { content } of local.chunks) expect(content).toContain('Greta Lindqvist');
    for (const { src_id, tgt_id } of local.relationships)
      expect([src_id, tgt_id]).toContain('Greta Lindqvist');

    expect((await ask('global')).relationships).toContainEqual(
      expect.objectContaining({
        src_id: 'Gannet Quay',
        description: expect.stringContaining('A storm'),
        sources: [expect.objectContaining({ page: 2 })],
      }),
    );
  });

  test('with no match it says so, except that global gives an overview', async () => {
    expect(await library.query('zebras \0 ?')).toMatchObject({
      status: 'success',
      raw_data: { chunks: [], entities: [] },
    });
    const overview = await library.query('Summarise', 'global');
    expect(overview.message).toContain('overview');
    expect(namesOf(overview.raw_data.entities)).toContain('Gannet Quay');
    expect(overview.raw_data.chunks[1].content).toContain('Annual Review');
  });

  test('with no documents it steps aside', async () => {
    const empty = await Library.of(user);
    expect(await empty.query('Anything?')).toMatchObject({ status: 'info', mode: 'bypass', result: null });
    expect(await user.invoke('list_documents', {}, empty.id)).toMatchObject({
      status: 'success',
      document_count: 0,
    });
  });

  test('with nothing to search it tells a failed document from one that is still being read', async () => {
    const own = await Library.of(user, { 'empty.txt': '' });
    expect((await own.query('Anything?')).message).toContain('no documents that could be read');
    await cluster.sql("UPDATE documents SET status = 'pending' WHERE library_id = $1", [own.id]);
    expect(await own.query('Anything?')).toMatchObject({
      status: 'info',
      message: expect.stringContaining('still being read'),
    });
    const answer = async (question: string, { id } = own) =>
      (await user.ask(question, { conversation_id: id })).answer;
    expect(await answer('Who keeps the zebras?')).toContain('still being read');
    expect(await answer('斑马在哪里？')).toContain('还在解析中');
    expect(await answer('Zebras?', library)).toContain('I found nothing');
  });

  test("a turn's citations lead to the file and page", async () => {
    const turn = await user.ask('Why was the Firefly Lamp recalled?', { conversation_id: library.id });
    expect(turn.answer).toContain('[1]');
    expect(turn.citations[0]).toMatchObject({
      n: 1,
      filename: 'annual-review.pdf',
      page: 2,
      content: expect.stringContaining('overheat'),
    });
  });

  test('the graph can be browsed whole, or from part of a name', async () => {
    const whole = Graph.parse(await library.graph('?limit=15'));
    expect(whole.entities).toHaveLength(15);
    expect(namesOf(whole.entities)).toEqual(
      expect.arrayContaining(whole.relationships.flatMap(({ src_id, tgt_id }) => [src_id, tgt_id])),
    );

    expect(namesOf((await library.graph('?search=电机公')).entities)).toContain('云杉电机公司');

    const around = await library.graph('?entity=heron');
    expect(around.entities[0].entity_name).toBe('Heron Desk');
    expect(new Set(around.chunks.map(({ filename }: any) => filename)).size).toBe(3);
    expect(await library.graph('?entity=%25')).toEqual({ entities: [], relationships: [], chunks: [] });
  });

  test("a relationship's first passage is the one that states it", async () => {
    const { relationships } = await library.graph('?limit=20');
    expect(relationships.length).toBeGreaterThan(10);
    for (const relationship of relationships) {
      const ends = new URLSearchParams({ entity: relationship.tgt_id, related: relationship.src_id });
      const stated = await library.graph(`?${ends.toString()}`);
      expect(stated.relationships).toEqual([relationship]);
      expect(stated.chunks).toHaveLength(relationship.weight);
      expect(stated.chunks[0].content).toContain(relationship.description.replace(/…$/, ''));
    }
  });
});
