import type { Change } from '@toolyard/client';
import type { ReactNode } from 'react';
import { Code } from '../data/Code.js';
import { useChanges } from '../state/queries.js';
import { formatTime } from '../text/format.js';
import { type Texts, useText } from '../text/index.js';
import { Pending, ShowMore } from '../ui/feedback.js';
import { UndoButton } from './UndoButton.js';

function peopleOf(
  { kind, user_name, approved_by_name, undone_by_name }: Change,
  { tables }: Texts,
): (string | null)[] {
  const by = kind === 'write' ? tables.askedBy : tables.importedBy;
  return [
    user_name && by(user_name),
    approved_by_name && tables.approvedBy(approved_by_name),
    undone_by_name && tables.undoneBy(undone_by_name),
  ];
}

export function History({ tableId }: { tableId: string }): ReactNode {
  const t = useText();
  const { data: changes, error, loadMore } = useChanges(tableId);
  if (!changes) return <Pending error={error} />;

  return (
    <ul className="list history">
      {changes.length === 0 && <li className="muted">{t.tables.noChanges}</li>}
      {changes.map((change) => (
        <li key={change.id}>
          <div className="stack grow">
            <div className="row">
              <span className="grow muted">
                {[
                  formatTime(change.created_at, t.locale),
                  t.common.rows(change.affected_rows),
                  ...peopleOf(change, t),
                ]
                  .filter(Boolean)
                  .join(' · ')}
              </span>
              <UndoButton change={change} />
            </div>
            {change.kind === 'write' ? (
              <Code text={change.sql} language="sql" />
            ) : (
              <p className="imported">{t.tables.imported[change.kind](change.filename ?? '')}</p>
            )}
          </div>
        </li>
      ))}
      {loadMore && (
        <li>
          <ShowMore onClick={loadMore} />
        </li>
      )}
    </ul>
  );
}
