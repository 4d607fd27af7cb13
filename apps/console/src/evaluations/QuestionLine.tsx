import type { Evaluation, EvaluationItem, ResultExcerpt } from '@toolyard/client';
import { Check, ChevronRight, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Code } from '../data/Code.js';
import { Grid } from '../data/Grid.js';
import { Markdown } from '../markdown/Markdown.js';
import { formatDuration, totalTokens } from '../text/format.js';
import { useText } from '../text/index.js';
import { Refusal } from '../ui/feedback.js';
import { isRunning, type Line, nameOf, RUN_LETTERS } from './runs.js';

/** A question with each run's verdict. It opens to what each answered, and what was expected. */
export function QuestionLine({
  line: { question, items },
  runs,
}: {
  line: Line;
  runs: Evaluation[];
}): ReactNode {
  const t = useText();
  const [open, setOpen] = useState(false);
  const letterOf = (index: number): string => (runs.length > 1 ? `${RUN_LETTERS[index]} · ` : '');
  const outcomeOf = (item: EvaluationItem | undefined, run: Evaluation): string => {
    if (typeof item?.passed === 'boolean') return item.passed ? t.evaluations.passed : t.evaluations.failed;
    return item && isRunning(run) ? t.calls.status.queued : t.evaluations.notAsked;
  };

  return (
    <li>
      <details className="grow" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary className="row wrap">
          <ChevronRight className="chevron" />
          <span className="grow written">{question}</span>
          {runs.map((run, index) => {
            const passed = items[index]?.passed ?? undefined;
            return (
              <span
                key={run.id}
                className="badge"
                data-tone={passed === undefined ? undefined : passed ? 'success' : 'danger'}
              >
                {passed !== undefined && (passed ? <Check /> : <X />)}
                {letterOf(index)}
                {outcomeOf(items[index], run)}
              </span>
            );
          })}
        </summary>
        {open && (
          <div className="attempts">
            {runs.map((run, index) => (
              <div key={run.id} className="stack">
                <h3>
                  {letterOf(index)}
                  {nameOf(run)}
                </h3>
                {items[index]?.verdict ? (
                  <Attempt item={items[index]} />
                ) : (
                  <p className="muted">{outcomeOf(items[index], run)}</p>
                )}
              </div>
            ))}
          </div>
        )}
      </details>
    </li>
  );
}

function Attempt({ item: { verdict, usage, seconds, details } }: { item: EvaluationItem }): ReactNode {
  const t = useText();
  return (
    <>
      <div>
        <p>{verdict && t.evaluations.verdicts[verdict]}</p>
        <p className="muted">
          {t.chat.tokens(totalTokens(usage))} · {formatDuration(1000 * seconds)}
        </p>
      </div>
      {!details && <p className="muted">{t.evaluations.withheld}</p>}
      <Refusal error={details?.error} />
      {details?.answer && (
        <blockquote tabIndex={0}>
          <Markdown text={details.answer} />
        </blockquote>
      )}
      <Excerpt label={t.evaluations.actual} excerpt={details?.actual} />
      <Excerpt label={t.evaluations.expected} excerpt={details?.expected} />
    </>
  );
}

function Excerpt({
  label,
  excerpt,
}: {
  label: string;
  excerpt: ResultExcerpt | null | undefined;
}): ReactNode {
  const t = useText();
  if (!excerpt) return null;
  const { sql, columns, rows, total_rows } = excerpt;
  return (
    <div className="field">
      <h4 className="eyebrow">{label}</h4>
      <div className="card parts">
        <Code text={sql} language="sql" />
        <Grid
          columns={columns}
          rows={rows}
          isSample
          note={total_rows > rows.length ? t.evaluations.excerpt(total_rows) : undefined}
        />
      </div>
    </div>
  );
}
