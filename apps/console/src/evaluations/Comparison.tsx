import './evaluations.css';
import type { Evaluation } from '@toolyard/client';
import { ArrowLeft, FlaskConical } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { links } from '../state/route.js';
import { formatDuration, formatTime, totalTokens } from '../text/format.js';
import { useText } from '../text/index.js';
import { Empty, Notice, Pending, Refusal } from '../ui/feedback.js';
import { Section } from '../ui/layout.js';
import { Segmented } from '../ui/Segmented.js';
import { QuestionLine } from './QuestionLine.js';
import {
  differs,
  hasFailed,
  isAnsweredByAll,
  isRunning,
  type Line,
  linesOf,
  nameOf,
  RUN_LETTERS,
} from './runs.js';
import { RunStatus } from './RunStatus.js';
import { useRuns, useSummaries } from './use-runs.js';

const FILTERS = { all: () => true, failed: hasFailed, different: differs };

/** One run, or two side by side. */
export default function Comparison({ ids }: { ids: string[] }): ReactNode {
  const t = useText();
  const { data, error } = useRuns(ids);
  if (!data) return <Pending error={error} />;
  const runs = data.filter((run) => run !== null);
  if (runs.length === 0) {
    return (
      <Empty icon={FlaskConical} title={t.evaluations.gone} hint={t.common.goneHint}>
        <a className="button" href={links.evaluations}>
          {t.evaluations.all}
        </a>
      </Empty>
    );
  }
  const lines = linesOf(runs);
  const shared = lines.filter(isAnsweredByAll);
  const scores = runs.map((_, index) => shared.filter(({ items }) => items[index]?.passed).length);
  const isUneven = runs.length > 1 && shared.length < lines.length && !runs.some(isRunning);

  return (
    <div className="scroll">
      <div className="column comparison">
        <div className="stack">
          <Others ids={runs.map(({ id }) => id)} />
          <Summary runs={runs} />
          {runs.map((run) => run.error && <Refusal key={run.id} error={run.error} />)}
          {isUneven && <Notice tone="warning">{t.evaluations.uneven(shared.length, scores)}</Notice>}
        </div>
        <Questions runs={runs} lines={lines} />
        <Skipped runs={runs} />
      </div>
    </div>
  );
}

function Others({ ids: [first = '', second = ''] }: { ids: string[] }): ReactNode {
  const t = useText();
  const others = useSummaries().data?.filter(({ id }) => id !== first) ?? [];
  return (
    <div className="row wrap">
      <a className="button quiet" href={links.evaluations}>
        <ArrowLeft />
        {t.evaluations.all}
      </a>
      {others.length > 0 && (
        <label className="row other-run">
          <span className="muted">{t.evaluations.compare}</span>
          <select
            className="input"
            value={second}
            onChange={({ target }) => location.replace(links.runs([first, target.value].filter(Boolean)))}
          >
            <option value="">{t.agents.nothing}</option>
            {others.map((run) => (
              <option key={run.id} value={run.id}>
                {nameOf(run)} ({formatTime(run.created_at, t.locale)})
              </option>
            ))}
          </select>
        </label>
      )}
    </div>
  );
}

function Summary({ runs }: { runs: Evaluation[] }): ReactNode {
  const t = useText();
  const measures: [string, (run: Evaluation) => ReactNode][] = [
    [t.evaluations.accuracy, (run) => <RunStatus run={run} />],
    [t.evaluations.tokens, ({ usage }) => totalTokens(usage).toLocaleString(t.locale)],
    [t.evaluations.time, ({ seconds }) => formatDuration(1000 * seconds)],
    [t.evaluations.untraced, ({ items }) => items.reduce((sum, item) => sum + item.untraced_figures, 0)],
  ];
  return (
    <div className="card">
      <table className="run-summary">
        <thead>
          <tr>
            <td />
            {runs.map((run, index) => (
              <th key={run.id} scope="col">
                {runs.length > 1 && <span className="badge">{RUN_LETTERS[index]}</span>} {nameOf(run)}
                <p className="eyebrow">{formatTime(run.created_at, t.locale)}</p>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {measures.map(([label, valueOf]) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              {runs.map((run) => (
                <td key={run.id}>{valueOf(run)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Questions({ runs, lines }: { runs: Evaluation[]; lines: Line[] }): ReactNode {
  const t = useText();
  const [chosen, setChosen] = useState<keyof typeof FILTERS>('all');
  const filters = (['all', 'failed', 'different'] as const).slice(0, runs.length + 1);
  const filter = filters.includes(chosen) ? chosen : 'all';
  const shown = lines.filter(FILTERS[filter]);
  const options = filters.map((value) => ({
    value,
    label: `${t.evaluations.filters[value]} ${lines.filter(FILTERS[value]).length}`,
  }));
  return (
    <Section
      title={t.evaluations.questions}
      action={<Segmented label={t.evaluations.show} value={filter} options={options} onChange={setChosen} />}
    >
      <ul className="list question-lines">
        {shown.length === 0 && <li className="muted">{t.common.noMatch}</li>}
        {shown.map((line) => (
          <QuestionLine key={line.id} line={line} runs={runs} />
        ))}
      </ul>
    </Section>
  );
}

function Skipped({ runs }: { runs: Evaluation[] }): ReactNode {
  const t = useText();
  if (runs.every(({ skipped }) => skipped.length === 0)) return null;
  return (
    <Section title={t.evaluations.notAsked}>
      <ul className="list">
        {runs.flatMap(({ id, skipped }, index) =>
          skipped.map(({ query_id, question, reason }) => (
            <li key={id + query_id}>
              {runs.length > 1 && <span className="badge">{RUN_LETTERS[index]}</span>}
              <div className="grow">
                <p className="written">{question}</p>
                <p className="muted">{t.evaluations.skipped[reason]}</p>
              </div>
            </li>
          )),
        )}
      </ul>
    </Section>
  );
}
