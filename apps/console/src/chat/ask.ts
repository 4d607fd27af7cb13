import type { AskOptions, ModelChoice, TurnState } from '@toolyard/client';
import { model, timezone } from '../state/preferences.js';
import { refresh } from '../state/queries.js';
import { api } from '../state/session.js';
import { enterConversation } from './new-conversation.js';
import type { Thread } from './thread.js';

/** The saved choice, unless the server no longer has it. */
export function chosenModel(models: ModelChoice[]): ModelChoice | undefined {
  return models.find((each) => each.name === model.get()) ?? models.find((each) => each.default);
}

export function isWorking({ status }: TurnState): boolean {
  return status === 'queued' || status === 'running';
}

/** Without a thread or a conversation, the question opens a new conversation. */
export async function ask(thread: Thread | undefined, query: string, options: AskOptions): Promise<void> {
  const { state } = await api.ask(query, {
    conversation_id: thread?.id,
    timezone: timezone(),
    displays: ['chart', 'mindmap'],
    // `reject` lets a new question replace a turn that only awaits approval.
    on_busy: thread?.view.get().turns?.some(isWorking) ? 'enqueue' : 'reject',
    ...options,
  });
  refresh('conversations');
  if (thread) thread.track(state);
  else if (!options.conversation_id) enterConversation(state.conversation_id);
}
