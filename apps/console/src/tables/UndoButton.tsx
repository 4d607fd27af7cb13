import type { Change } from '@toolyard/client';
import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast, useAction } from '../state/actions.js';
import { refresh } from '../state/queries.js';
import { api } from '../state/session.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';

export function UndoButton({ change }: { change: Change }): ReactNode {
  const t = useText();
  const { busy, run } = useAction();
  const mayWrite = useMay('table.write');
  const undo = async (): Promise<void> => {
    const { affected_rows } = await api.tables.undo(change.id).finally(() => refresh('tables'));
    const messages = { ...t.tables.undone, write: t.approval.restored };
    if (change.kind !== 'create')
      toast.set({ tone: 'success', message: messages[change.kind](affected_rows) });
  };

  if (change.undone_at) return <span className="badge">{t.approval.undone}</span>;
  if (!change.can_undo || !mayWrite) return null;
  return (
    <button className="button" disabled={busy} onClick={() => run(undo)}>
      <Undo2 />
      {t.approval.undo}
    </button>
  );
}
