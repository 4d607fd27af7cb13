import type { Rating, TurnState } from '@toolyard/client';
import { type ReactNode, useState } from 'react';
import type { Thread } from '../chat/thread.js';
import { useAttempt } from '../state/actions.js';
import { refresh } from '../state/queries.js';
import { api } from '../state/session.js';
import { useWorkspace } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { Notice, Refusal } from '../ui/feedback.js';
import { Field } from '../ui/Field.js';
import { FormDialog } from '../ui/FormDialog.js';

interface Props {
  thread: Thread;
  turn: TurnState;
  rating: Rating;
  onClose: () => void;
}

export default function FeedbackDialog({ thread, turn, rating, onClose }: Props): ReactNode {
  const t = useText();
  const workspace = useWorkspace();
  const [comment, setComment] = useState(turn.feedback?.comment ?? '');
  const { busy, error, run } = useAttempt();
  const send = async (): Promise<void> => {
    thread.setFeedback(
      turn.id,
      await api.feedback.give(turn.id, { rating, comment: comment.trim() || null }),
    );
    refresh('feedback');
  };
  const withdraw = async (): Promise<void> => {
    await api.feedback.withdraw(turn.id);
    thread.setFeedback(turn.id, null);
    refresh('feedback');
    onClose();
  };

  return (
    <FormDialog title={t.feedback.ratings[rating]} action={t.feedback.send} onSubmit={send} onClose={onClose}>
      <Notice tone="accent">
        {workspace.personal ? t.feedback.private : t.feedback.shares(workspace.name)}
      </Notice>
      <Field
        label={t.feedback.comment}
        placeholder={t.feedback.examples[rating]}
        rows={3}
        maxLength={5000}
        value={comment}
        onChange={setComment}
      />
      {turn.feedback && (
        <Notice
          tone="success"
          action={
            <button type="button" className="button" disabled={busy} onClick={() => run(withdraw)}>
              {t.feedback.withdraw}
            </button>
          }
        >
          {t.feedback.given}
        </Notice>
      )}
      <Refusal error={error} />
    </FormDialog>
  );
}
