import './sql.css';
import { BadgeCheck, Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Asked } from '../calls/props.js';
import { QueryDialog, takenId } from '../queries/QueryDialog.js';
import { useAttempt } from '../state/actions.js';
import { refresh } from '../state/queries.js';
import { links } from '../state/route.js';
import { api } from '../state/session.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { Refusal, Spinner } from '../ui/feedback.js';
import { RunDialog } from './RunDialog.js';
import type { Statement } from './SqlEditor.js';

interface Props extends Asked {
  statement: Statement;
  succeeded: boolean;
}

/** What can be done with the SQL on a card. */
export function SqlActions({ statement, succeeded, question, isFollowUp }: Props): ReactNode {
  const t = useText();
  const mayVerify = useMay('query.write');
  const { busy, error, run } = useAttempt();
  const [editing, setEditing] = useState(false);
  const [draft, setDraft] = useState<{ sql: string; replaces?: string }>();
  const [saved, setSaved] = useState<{ sql: string }>();
  const { sql } = statement;
  const verify = async (): Promise<void> => {
    // "And by month?" has to be reworded before it can stand by itself.
    if (isFollowUp) return setDraft({ sql });
    try {
      setSaved(await api.queries.create({ question, ...statement }));
      refresh('queries');
    } catch (cause) {
      const replaces = takenId(cause);
      if (!replaces) throw cause;
      setDraft({ sql, replaces });
    }
  };
  const verifyEdited = (edited: string): void => {
    setEditing(false);
    setDraft({ sql: edited });
  };

  return (
    <>
      <div className="row wrap sql-actions">
        <button className="button quiet" onClick={() => setEditing(true)}>
          <Pencil />
          {t.sql.edit}
        </button>
        {mayVerify && succeeded && !saved && (
          <button className="button quiet" disabled={busy} onClick={() => run(verify)}>
            {busy ? <Spinner /> : <BadgeCheck />}
            {t.queries.verify}
          </button>
        )}
        <span role="status">
          {saved && (
            <a className="badge" data-tone="success" href={links.queries}>
              <BadgeCheck />
              {saved.sql === sql.trim() ? t.queries.saved : t.queries.savedEdited}
            </a>
          )}
        </span>
      </div>
      <Refusal error={error} />
      {editing && (
        <RunDialog
          statement={statement}
          onVerify={mayVerify ? verifyEdited : undefined}
          onClose={() => setEditing(false)}
        />
      )}
      {mayVerify && draft && (
        <QueryDialog
          draft={{ question, source: statement.source, sql: draft.sql }}
          replaces={draft.replaces}
          onSaved={setSaved}
          onClose={() => setDraft(undefined)}
        />
      )}
    </>
  );
}
