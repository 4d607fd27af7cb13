import './review.css';
import type { Feedback } from '@toolyard/client';
import { BadgeCheck, BookA, Check, Inbox, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Code } from '../data/Code.js';
import { Markdown } from '../markdown/Markdown.js';
import { QueryDialog } from '../queries/QueryDialog.js';
import { toast, useAction } from '../state/actions.js';
import { POLLED, refresh, useListing } from '../state/queries.js';
import { api } from '../state/session.js';
import { TermDialog } from '../terms/TermDialog.js';
import { formatTime } from '../text/format.js';
import { useText } from '../text/index.js';
import { Empty, Pending, ShowMore } from '../ui/feedback.js';
import { Segmented } from '../ui/Segmented.js';
import { THUMBS } from './Thumbs.js';

const STATES = ['open', 'reviewed'] as const;
const RATINGS = ['all', 'down', 'up'] as const;

interface Remedy {
  kind: 'query' | 'term';
  feedback: Feedback;
}

async function setReviewed({ turn_id }: Feedback, reviewed: boolean): Promise<void> {
  await api.feedback.update(turn_id, { reviewed }).finally(() => refresh('feedback'));
}

export default function ReviewQueue(): ReactNode {
  const t = useText();
  const [state, setState] = useState<(typeof STATES)[number]>('open');
  const [rating, setRating] = useState<(typeof RATINGS)[number]>('all');
  // Kept here, so that the dialog stays when another editor takes its item off the queue.
  const [remedy, setRemedy] = useState<Remedy>();
  const { data, error, loadMore } = useListing(
    ['feedback', state, rating],
    (cursor) =>
      api.feedback.list({
        cursor,
        reviewed: state === 'reviewed',
        rating: rating === 'all' ? undefined : rating,
      }),
    POLLED,
  );

  return (
    <div className="scroll">
      <div className="column">
        <div className="row wrap">
          <Segmented
            label={t.review.state}
            value={state}
            options={STATES.map((value) => ({ value, label: t.review.states[value] }))}
            onChange={setState}
          />
          <Segmented
            label={t.review.rating}
            value={rating}
            options={RATINGS.map((value) => ({ value, label: t.review.ratings[value] }))}
            onChange={setRating}
          />
        </div>
        {!data && <Pending error={error} />}
        {data?.length === 0 && <Empty icon={Inbox} title={t.review.none[state]} hint={t.review.lead} />}
        {data?.map((feedback) => (
          <Item
            key={feedback.turn_id}
            feedback={feedback}
            onRemedy={(kind) => setRemedy({ kind, feedback })}
          />
        ))}
        <ShowMore onClick={loadMore} />
      </div>
      {remedy && <RemedyDialog {...remedy} onClose={() => setRemedy(undefined)} />}
    </div>
  );
}

function RemedyDialog({ kind, feedback, onClose }: Remedy & { onClose: () => void }): ReactNode {
  const t = useText();
  const { run } = useAction();
  // What was saved stands, even if the feedback has been withdrawn meanwhile.
  const settle = (): void =>
    run(async () => {
      await setReviewed(feedback, true);
      toast.set({ tone: 'success', message: t.review.settled });
    });
  const { query, comment, statements } = feedback;
  const quoted = comment && <blockquote className="review-comment written">{comment}</blockquote>;
  if (kind === 'term')
    return (
      <TermDialog onSaved={settle} onClose={onClose}>
        {quoted}
      </TermDialog>
    );
  const { sql = '', source = null } =
    statements.findLast(({ succeeded }) => succeeded) ?? statements.at(-1) ?? {};
  return (
    <QueryDialog draft={{ question: query, sql, source }} onSaved={settle} onClose={onClose}>
      {quoted}
    </QueryDialog>
  );
}

function Item({
  feedback,
  onRemedy,
}: {
  feedback: Feedback;
  onRemedy: (kind: Remedy['kind']) => void;
}): ReactNode {
  const t = useText();
  const { busy, run } = useAction();
  const { rating, reviewed } = feedback;
  const Thumb = THUMBS[rating];

  return (
    <article className="card parts review">
      <div className="stack">
        <div className="row wrap">
          <span className="badge" data-tone={rating === 'up' ? 'success' : 'danger'}>
            <Thumb />
            {t.feedback.ratings[rating]}
          </span>
          <span className="muted truncate">
            {[feedback.user_name, feedback.agent, formatTime(feedback.updated_at, t.locale)]
              .filter(Boolean)
              .join(' · ')}
          </span>
        </div>
        <h2 className="written">{feedback.query}</h2>
        <div className="review-answer" tabIndex={0}>
          <Markdown text={feedback.answer} />
        </div>
        {feedback.comment && <blockquote className="review-comment written">{feedback.comment}</blockquote>}
      </div>
      {feedback.statements.map(({ sql, source, succeeded }, index) => (
        <div key={index} className="review-statement">
          {(source || !succeeded) && (
            <p className="eyebrow">
              {[source, !succeeded && t.calls.status.failed].filter(Boolean).join(' · ')}
            </p>
          )}
          <Code text={sql} language="sql" />
        </div>
      ))}
      <div className="row wrap">
        <button className="button" onClick={() => onRemedy('query')}>
          <BadgeCheck />
          {rating === 'up' ? t.queries.verify : t.review.correct}
        </button>
        <button className="button" onClick={() => onRemedy('term')}>
          <BookA />
          {t.review.define}
        </button>
        <button
          className="button quiet"
          disabled={busy}
          onClick={() => run(() => setReviewed(feedback, !reviewed))}
        >
          {reviewed ? <Undo2 /> : <Check />}
          {reviewed ? t.review.reopen : t.review.done}
        </button>
      </div>
    </article>
  );
}
