import { hasEnded } from '@toolyard/client';
import { type ReactNode, useEffect, useState } from 'react';
import { ask, chosenModel } from '../chat/ask.js';
import type { Thread } from '../chat/thread.js';
import { useAction } from '../state/actions.js';
import { useConversation, useModels, useQuery } from '../state/queries.js';
import { api } from '../state/session.js';
import { useStore } from '../state/store.js';
import { useText } from '../text/index.js';
import { attemptOf } from './attempt.js';
import { MindmapPanel } from './MindmapPanel.js';

/** A conversation's map is made by a turn. */
export default function MindmapTab({ thread }: { thread: Thread }): ReactNode {
  const t = useText();
  const models = useModels();
  const conversation = useConversation(thread.id);
  const latest = useStore(thread.view).turns?.at(-1);
  const stored = useQuery(['mindmap', thread.id], () => api.conversations.mindmap(thread.id));
  const action = useAction();

  const { call, failure } = attemptOf(latest, t.welcome.questions.mindmap) ?? {};
  const working = action.busy || (!!latest && !hasEnded(latest));
  // What streamed stays up until the stored map has been read again.
  const [settled, setSettled] = useState<string>();
  const { mutate } = stored;
  const endedId = call && hasEnded(call) ? call.id : undefined;
  useEffect(() => void (endedId && mutate().finally(() => setSettled(endedId))), [endedId, mutate]);
  const [endedBefore] = useState(endedId);
  const live = call && !failure && call.id !== settled && call.id !== endedBefore ? call.streamed : undefined;
  const make = (): void =>
    action.run(() => ask(thread, t.welcome.questions.mindmap, { model: chosenModel(models)?.name }));

  return (
    <MindmapPanel
      holder={thread}
      completed={conversation?.documents.completed}
      {...{ stored, make, working, live, failure }}
    />
  );
}
