import { describe, expect, it, vi } from 'vitest';
import { bodyOf } from '../../support/caller.js';
import { answering, BY_REGION, createTeam, model } from './rig.js';

const untraced = (turn: any) => turn.figures.flatMap(({ text, traced }: any) => (traced ? [] : text));

describe('figures', () => {
  it('are traced to a cell or the question, or flagged, in the turn, its last event and /v1', async () => {
    const { member } = await createTeam();
    const question = 'Which regions sold over 6?';
    const answer = '1. North sold **15**, over 6.\n2. South sold 7. Together that is 23.';
    model.script = answering({ [question]: BY_REGION }, answer);

    const socket = await member.socket();
    socket.send({ type: 'query', query: question, workspace_id: member.workspaceId });
    const done = await socket.waitFor({ type: 'done' });
    socket.close();
    const turn = await member.waitForTurn(done.turn_id);
    const call_id = turn.tool_calls[0].id;
    expect(turn.figures).toEqual([
      { text: '15', start: answer.indexOf('15'), traced: true, call_id, row: 0, column: 1 },
      { text: '6', start: answer.indexOf('6'), traced: true },
      { text: '7', start: answer.indexOf('7'), traced: true, call_id, row: 1, column: 1 },
      { text: '23', start: answer.indexOf('23'), traced: false },
    ]);
    expect(done.figures).toEqual(turn.figures);

    const chat = { model: 'toolyard', messages: [{ role: 'user', content: question }] };
    const { toolyard_figures } = bodyOf(await member.post('/v1/chat/completions', chat));
    expect(untraced({ figures: toolyard_figures })).toEqual(['23']);

    model.script = () => '北区是15，南区是8。';
    const followUp = await member.ask('再说一遍', { conversation_id: turn.conversation_id });
    expect(followUp.figures).toMatchObject([
      { call_id, row: 0 },
      { text: '8', traced: false },
    ]);
  });

  it('rest on no row that the model was not shown', async () => {
    const { member } = await createTeam();
    const long = "SELECT 100000 + n, repeat('word ', 40) FROM generate_series(1, 900) n";
    model.script = answering({ List: long }, 'From 100001 to 100900.');
    const turn = await member.ask('List');
    expect(turn.tool_calls[0].result.rows).toHaveLength(900);
    expect(untraced(turn)).toEqual(['100900']);
  });

  it("rest on a passage only if it is cited, and on a term's definition", async () => {
    const { owner } = await createTeam();
    const conversation_id = await owner.createConversation();
    const path = `/api/conversations/${conversation_id}`;
    await owner.upload(`${path}/documents`, { 'leave.md': '# Leave\n\nStaff get 25 days of leave.' });
    await owner.post('/api/terms', { term: 'staff', definition: 'Employed for 90 days or more.' });
    await vi.waitFor(async () => expect(bodyOf(await owner.get(path)).documents.completed).toBe(1), 30_000);
    const ask = (answer: string) => {
      const search = { name: 'query_knowledge_graph', arguments: { query: 'days of leave' } };
      model.script = ({ round }) => (round === 1 ? { calls: [search] } : answer);
      return owner.ask('How much leave do staff get?', { conversation_id });
    };
    expect((await ask('25 days [1], after 90 days.')).figures).toEqual([
      { text: '25', start: 0, traced: true, citation: 1 },
      { text: '90', start: 19, traced: true },
    ]);
    expect(untraced(await ask('25 days.'))).toEqual(['25']);
  });
});
