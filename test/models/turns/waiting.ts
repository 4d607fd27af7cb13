import { expect, test } from 'vitest';
import { bodyOf } from '../../support/caller.js';
import { Hold, inOrder } from '../../support/scripted-model.js';
import { ask, cluster, newScriptId, scripts, TOKENS_PER_DAY, user } from './rig.js';

test("a waiting turn fails once the turn ahead of it has spent the day's tokens", async () => {
  const [id, hold] = [newScriptId(), new Hold()];
  scripts.set(id, () => ({
    text: ['Costly.', hold],
    usage: { prompt_tokens: TOKENS_PER_DAY, completion_tokens: 1 },
  }));
  const spender = await cluster.createUser();
  const conversation = bodyOf(await spender.post('/api/conversations', {}));
  const enqueue = async () =>
    bodyOf(
      await spender.post(`/api/conversations/${conversation.id}/turns`, {
        query: `script:${id}`,
        on_busy: 'enqueue',
      }),
    );
  const [first, second] = [await enqueue(), await enqueue()];
  hold.release();
  expect((await spender.waitForTurn(first.id)).answer).toBe('Costly.');
  expect((await spender.waitForTurn(second.id)).error.code).toBe('token_limit');
});

test('a turn whose model the orchestrator lacks waits for one that has it', async () => {
  const id = newScriptId();
  const { conversation_id } = (await ask(() => 'Hello.')).turn;
  const hold = new Hold();
  scripts.set(id, inOrder({ text: ['Held.', hold] }, 'Found.'));
  const enqueue = async () =>
    bodyOf(
      await user.post(`/api/conversations/${conversation_id}/turns`, {
        query: `script:${id}`,
        on_busy: 'enqueue',
      }),
    );
  await enqueue();
  const turn = await enqueue();
  const setModel = (model: string) =>
    cluster.sql("UPDATE turns SET plan = plan || jsonb_build_object('model', $2::text) WHERE id = $1", [
      turn.id,
      model,
    ]);
  await setModel('newer');
  hold.release();
  await cluster.process('orchestrator').waitForLog({ msg: 'model is not configured here', turn_id: turn.id });
  await setModel('main');
  expect((await user.waitForTurn(turn.id)).answer).toBe('Found.');
});
