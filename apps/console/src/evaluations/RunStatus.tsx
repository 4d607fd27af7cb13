import type { EvaluationSummary } from '@toolyard/client';
import type { ReactNode } from 'react';
import { useAction } from '../state/actions.js';
import { refresh } from '../state/queries.js';
import { api } from '../state/session.js';
import { useText } from '../text/index.js';
import { isRunning, percent } from './runs.js';

/** Only a run that asked all of its questions has an accuracy. */
export function RunStatus({ run }: { run: EvaluationSummary }): ReactNode {
  const t = useText();
  const action = useAction();
  const { id, status, passed, answered, total } = run;
  const cancel = (): void =>
    action.run(() => api.evaluations.cancel(id).finally(() => refresh('evaluations')));
  if (status === 'completed') {
    return (
      <span className="run-status">
        <strong>{percent(passed, total)}</strong>
        <span className="muted">{t.evaluations.right(passed, total)}</span>
      </span>
    );
  }
  return (
    <span className="run-status">
      <span
        className="badge"
        data-tone={status === 'running' ? 'accent' : status === 'failed' ? 'danger' : undefined}
      >
        {t.calls.status[status]}
      </span>
      <span className="muted">{t.evaluations.progress(answered, total, passed)}</span>
      {isRunning(run) && (
        <button className="button" disabled={action.busy} onClick={cancel}>
          {t.chat.stop}
        </button>
      )}
    </span>
  );
}
