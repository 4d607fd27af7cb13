import { expect, it } from 'vitest';
import { bodyOf } from '../../support/caller.js';
import { Hold } from '../../support/scripted-model.js';
import { answering, createTeam, model, TOTAL } from './rig.js';

it("feedback shares one turn's question, answer and SQL with the editors, until it is taken back", async () => {
  const { owner, member } = await createTeam();
  const rate = (turn: { id: string }, body: object) =>
    member.request('PUT', `/api/turns/${turn.id}/feedback`, body);
  const queue = async (filter = '') => bodyOf(await owner.get(`/api/feedback?${filter}`));

  const hold = new Hold();
  model.script = () => ({ text: [hold, 'Hi.'] });
  const first = await member.startTurn('Hello');
  await hold.reached;
  expect((await rate(first, { rating: 'up' })).body.error.code).toBe('turn_not_ended');
  hold.release();
  await member.waitForTurn(first.id);
  expect(await queue()).toEqual({ items: [], next_cursor: null });

  model.script = answering({ 'Total?': TOTAL }, 'It is 22.');
  const turn = await member.ask('Total?');
  await rate(first, { rating: 'up' });
  const given = bodyOf(await rate(turn, { rating: 'down', comment: ' 退货应该扣除 ' }));
  expect(given).toEqual({
    turn_id: turn.id,
    user_id: member.id,
    user_name: 'Vik',
    rating: 'down',
    comment: '退货应该扣除',
    query: 'Total?',
    answer: 'It is 22.',
    agent: null,
    statements: [{ sql: TOTAL, source: null, succeeded: true }],
    reviewed: false,
    updated_at: expect.any(String),
  });
  expect((await member.waitForTurn(turn.id)).feedback).toEqual({ rating: 'down', comment: '退货应该扣除' });
  expect((await queue('rating=down')).items).toEqual([given]);
  const page = await queue('limit=1');
  expect((await queue(`cursor=${page.next_cursor}`)).items).toMatchObject([{ turn_id: first.id }]);
  expect((await owner.get(`/api/turns/${turn.id}`)).status).toBe(404);

  await owner.patch(`/api/feedback/${turn.id}`, { reviewed: true });
  expect((await queue('reviewed=false')).items).toMatchObject([{ turn_id: first.id }]);
  await rate(turn, { rating: 'down' });
  expect((await queue('reviewed=false')).items).toHaveLength(2);

  await member.delete(`/api/turns/${turn.id}/feedback`);
  await member.delete(`/api/conversations/${first.conversation_id}`);
  expect((await queue()).items).toEqual([]);
});
