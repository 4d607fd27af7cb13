import './evaluations.css';
import type { EvaluationSummary } from '@toolyard/client';
import { FlaskConical } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { refresh } from '../state/queries.js';
import { links } from '../state/route.js';
import { api } from '../state/session.js';
import { formatDuration, formatTime, totalTokens } from '../text/format.js';
import { useText } from '../text/index.js';
import { DeleteButton } from '../ui/DeleteButton.js';
import { Empty, Pending } from '../ui/feedback.js';
import { AddButton } from '../ui/layout.js';
import { nameOf } from './runs.js';
import { RunStatus } from './RunStatus.js';
import { StartDialog } from './StartDialog.js';
import { useSummaries } from './use-runs.js';

export default function EvaluationList(): ReactNode {
  const t = useText();
  const { data: runs, error } = useSummaries();
  const [starting, setStarting] = useState(false);
  if (!runs) return <Pending error={error} />;
  const add = <AddButton label={t.evaluations.create} onClick={() => setStarting(true)} />;
  const completed = runs.filter(({ status }) => status === 'completed').map(({ id }) => id);

  return (
    <>
      {runs.length === 0 ? (
        <Empty icon={FlaskConical} title={t.evaluations.none} hint={t.evaluations.lead}>
          {add}
        </Empty>
      ) : (
        <div className="scroll">
          <div className="column">
            <p className="muted">{t.evaluations.lead}</p>
            <div className="row wrap">
              {add}
              {completed.length > 1 && (
                <a className="button" href={links.runs(completed.slice(0, 2))}>
                  {t.evaluations.compareLatest}
                </a>
              )}
            </div>
            <ul className="card list runs">
              {runs.map((run) => (
                <Row key={run.id} run={run} />
              ))}
            </ul>
          </div>
        </div>
      )}
      {starting && <StartDialog baseline={completed[0]} onClose={() => setStarting(false)} />}
    </>
  );
}

function Row({ run }: { run: EvaluationSummary }): ReactNode {
  const t = useText();
  const time = formatTime(run.created_at, t.locale);
  const remove = async (): Promise<void> => {
    await api.evaluations.delete(run.id);
    refresh('evaluations');
  };
  return (
    <li>
      <a className="grow" href={links.runs([run.id])}>
        <strong>{nameOf(run)}</strong>
        <span className="muted">
          {[time, t.chat.tokens(totalTokens(run.usage)), formatDuration(1000 * run.seconds)].join(' · ')}
        </span>
      </a>
      <RunStatus run={run} />
      <DeleteButton
        name={`${nameOf(run)} (${time})`}
        warning={t.evaluations.deleteWarning}
        onDelete={remove}
      />
    </li>
  );
}
