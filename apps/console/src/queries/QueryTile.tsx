import type { Breakage, VerifiedQuery } from '@toolyard/client';
import { CodeXml, Pencil, RotateCw } from 'lucide-react';
import { lazy, type ReactNode, useEffect, useRef, useState } from 'react';
import { results } from '../calls/schemas.js';
import { Cell } from '../data/Cell.js';
import { groupDigits } from '../data/cells.js';
import { Code } from '../data/Code.js';
import { RunDialog } from '../sql/RunDialog.js';
import { Hints, SqlFailure, SqlRows } from '../sql/SqlResult.js';
import { refresh } from '../state/queries.js';
import { api } from '../state/session.js';
import { formatDate, formatTime } from '../text/format.js';
import { useText } from '../text/index.js';
import { Boundary } from '../ui/Boundary.js';
import { DeleteButton } from '../ui/DeleteButton.js';
import { Notice, Refusal, Skeleton } from '../ui/feedback.js';
import { IconButton } from '../ui/IconButton.js';
import { type LiveResult, useLiveResult } from './use-live-result.js';

const ChartView = lazy(() => import('../chart/ChartView.js'));

/** A single row of up to this many values is shown as figures. */
const MAX_FIGURES = 4;

interface Props {
  query: VerifiedQuery;
  /** Left out by a search. It stays on the page, so that it needn't run again. */
  hidden: boolean;
  /** Absent for someone who may not change it. */
  onEdit: (() => void) | undefined;
}

export function QueryTile({ query, hidden, onEdit }: Props): ReactNode {
  const t = useText();
  const tile = useRef<HTMLLIElement>(null);
  const [round, setRound] = useState(0);
  const [showingSql, setShowingSql] = useState(false);
  const { data, error } = useLiveResult(query, round);
  const { question, broken } = query;
  const isBroken = !!broken;
  // It runs when it comes into view, and again when it has been mended.
  useEffect(() => {
    if (isBroken || !tile.current) return;
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
        observer.disconnect();
        setRound((before) => before + 1);
      },
      { scrollMargin: '200px' },
    );
    observer.observe(tile.current);
    return () => observer.disconnect();
  }, [isBroken]);
  const remove = async (): Promise<void> => {
    await api.queries.delete(query.id);
    refresh('queries');
  };

  return (
    <li ref={tile} className="card query-tile" hidden={hidden}>
      <div className="row">
        <h2 className="grow written">{question}</h2>
        {onEdit && <IconButton icon={Pencil} label={t.common.editNamed(question)} onClick={onEdit} />}
        {onEdit && <DeleteButton name={question} warning={t.queries.deleteWarning} onDelete={remove} />}
      </div>
      <div className="grow parts">
        {broken && <Broken {...broken} />}
        {broken && <Code text={query.sql} language="sql" />}
        {data && (broken ? <SqlFailure result={data.result} /> : <Live {...data} />)}
        <Refusal error={error} />
        {!broken && !data && !error && <Skeleton />}
      </div>
      <div className="grid-footer">
        <div className="grow">
          <p>{t.queries.verified(query.user_name, formatDate(query.updated_at, t.locale))}</p>
          <p>
            {[query.source, data && !broken && t.queries.asOf(formatTime(data.at, t.locale))]
              .filter(Boolean)
              .join(' · ')}
          </p>
        </div>
        <button className="button quiet" onClick={() => setShowingSql(true)}>
          <CodeXml />
          SQL
        </button>
        <IconButton icon={RotateCw} label={t.queries.runAgain} onClick={() => setRound(round + 1)} />
      </div>
      {showingSql && <RunDialog statement={query} onClose={() => setShowingSql(false)} />}
    </li>
  );
}

function Broken({ code, name }: Breakage): ReactNode {
  const t = useText();
  return (
    <Notice tone="warning">
      <strong>{t.queries.broken}</strong>
      {t.queries.breakages[code](name ?? '')}
      {t.queries.brokenHint}
    </Notice>
  );
}

function Live({ call_id, result, chart }: LiveResult): ReactNode {
  const { columns = [], rows = [], truncated } = results.rows.safeParse(result).data ?? {};
  const figures = rows.length === 1 && !truncated && columns.length <= MAX_FIGURES ? rows[0] : undefined;
  return (
    <>
      {figures ? (
        <dl className="big-figures">
          {figures.map((value, column) => (
            <div key={column}>
              <dt className="eyebrow">{columns[column]}</dt>
              <dd>
                <Cell value={groupDigits(value)} />
              </dd>
            </div>
          ))}
        </dl>
      ) : chart ? (
        <Boundary>
          <ChartView chart={chart} />
        </Boundary>
      ) : (
        <SqlRows callId={call_id} result={result} />
      )}
      <SqlFailure result={result} />
      <Hints result={result} />
    </>
  );
}
