import { BadgeCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useText } from '../text/index.js';
import { Dialog } from '../ui/Dialog.js';
import { SqlEditor, type Statement } from './SqlEditor.js';

interface Props {
  statement: Statement;
  /** Absent for someone who may not save a verified query. */
  onVerify?: (sql: string) => void;
  onClose: () => void;
}

/** Edits a copy of the statement, so that an answer keeps the result that it rests on. */
export function RunDialog({ statement, onVerify, onClose }: Props): ReactNode {
  const t = useText();
  const [sql, setSql] = useState(statement.sql);
  return (
    <Dialog wide holdsInput title={t.sql.edit} onClose={onClose}>
      <p className="muted">{t.sql.editHint(statement.source)}</p>
      <SqlEditor sql={sql} source={statement.source} onChange={setSql} />
      {onVerify && (
        <div className="row end">
          <button className="button" disabled={!sql.trim()} onClick={() => onVerify(sql)}>
            <BadgeCheck />
            {t.queries.verify}
          </button>
        </div>
      )}
    </Dialog>
  );
}
