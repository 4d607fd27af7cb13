import './sql.css';
import type { Invocation } from '@toolyard/client';
import { Play } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { useAttempt } from '../state/actions.js';
import { timezone } from '../state/preferences.js';
import { api } from '../state/session.js';
import { useText } from '../text/index.js';
import { Refusal, Spinner } from '../ui/feedback.js';
import { Hints, SqlFailure, SqlRows } from './SqlResult.js';

export interface Statement {
  sql: string;
  /** Null for the uploaded tables. */
  source: string | null;
}

interface Props extends Statement {
  onChange: (sql: string) => void;
}

/** SQL to edit, and to run with no model. */
export function SqlEditor({ sql, source, onChange }: Props): ReactNode {
  const t = useText();
  const id = useId();
  const { busy, error, run } = useAttempt();
  const [ran, setRan] = useState<Statement & Invocation>();
  const canRun = !busy && sql.trim() !== '';
  const start = (): void => {
    setRan(undefined);
    run(async () => {
      const input = source === null ? { sql } : { sql, source };
      setRan({ sql, source, ...(await api.tools.invoke('execute_sql', input, { timezone: timezone() })) });
    });
  };
  const startOnShortcut = ({ key, ctrlKey, metaKey }: KeyboardEvent): void => {
    if (key === 'Enter' && (ctrlKey || metaKey) && canRun) start();
  };

  return (
    <div className="field sql-editor">
      <label htmlFor={id}>SQL</label>
      <textarea
        id={id}
        className="input"
        rows={5}
        spellCheck={false}
        autoCapitalize="off"
        autoCorrect="off"
        value={sql}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={startOnShortcut}
      />
      <div className="row">
        <button type="button" className="button" title="Ctrl+Enter" disabled={!canRun} onClick={start}>
          {busy ? <Spinner /> : <Play />}
          {t.sql.run}
        </button>
        <span className="muted" role="status">
          {ran && (ran.sql === sql && ran.source === source ? t.sql.ran : t.sql.editedSince)}
        </span>
      </div>
      <Refusal error={error} />
      {ran && (
        <div className="card parts">
          <SqlRows callId={ran.call_id} result={ran.result} />
          <SqlFailure result={ran.result} />
          <Hints result={ran.result} />
        </div>
      )}
    </div>
  );
}
