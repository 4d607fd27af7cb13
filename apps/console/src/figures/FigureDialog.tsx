import type { Figure } from '@toolyard/client';
import type { ReactNode } from 'react';
import useSWR from 'swr';
import CallCard from '../calls/CallCard.js';
import { results } from '../calls/schemas.js';
import type { Thread } from '../chat/thread.js';
import { useText } from '../text/index.js';
import { Dialog } from '../ui/Dialog.js';
import { Notice, Pending } from '../ui/feedback.js';

interface Props {
  thread: Thread;
  figure: Figure;
  onClose: () => void;
}

/** The call that a figure comes from, with its cell marked. */
export default function FigureDialog({ thread, figure, onClose }: Props): ReactNode {
  const t = useText();
  const { text, call_id = '', row, column } = figure;
  const { data: turn, error } = useSWR(['turn of call', call_id], () => thread.turnOfCall(call_id), {
    revalidateOnFocus: false,
  });
  const call = turn?.tool_calls.find(({ id }) => id === call_id);
  const cell = row === undefined || column === undefined ? undefined : { row, column };
  const name = cell && results.rows.safeParse(call?.result).data?.columns[cell.column];

  return (
    <Dialog wide title={t.figures.origin(text)} onClose={onClose}>
      {turn && call ? (
        <>
          <p className="muted">
            {cell && name !== undefined ? t.figures.cell(cell.row + 1, name) : t.figures.whole}
            {t.figures.caveat}
          </p>
          <CallCard
            call={call}
            turnId={turn.id}
            question={turn.query}
            conversationId={thread.id}
            isFollowUp={thread.isFollowUp(turn)}
            origin={{ cell }}
          />
        </>
      ) : turn === null ? (
        <Notice tone="warning">{t.errors.whole.not_found}</Notice>
      ) : (
        <Pending error={error} />
      )}
    </Dialog>
  );
}
