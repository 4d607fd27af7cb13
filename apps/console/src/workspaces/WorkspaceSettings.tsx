import { type ReactNode, useState } from 'react';
import { refresh, useWorkspaces } from '../state/queries.js';
import { api } from '../state/session.js';
import { useMay, useWorkspace, workspaceLink } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { Field } from '../ui/Field.js';
import { FormDialog } from '../ui/FormDialog.js';
import { Section, Setting } from '../ui/layout.js';
import NameDialog from './NameDialog.js';

type Question = 'rename' | 'leave' | 'delete';

export function WorkspaceSettings({
  userId,
  isLastOwner,
}: {
  userId: string;
  isLastOwner: boolean;
}): ReactNode {
  const t = useText();
  const workspace = useWorkspace();
  const home = useWorkspaces().data?.[0];
  const mayRename = useMay('workspace.update');
  const mayDelete = useMay('workspace.delete');
  const [asking, setAsking] = useState<Question>();
  const [typed, setTyped] = useState('');
  const close = (): void => {
    setAsking(undefined);
    setTyped('');
  };
  const goHomeAfter = async (request: Promise<void>): Promise<void> => {
    await request;
    location.replace(workspaceLink(home?.id ?? ''));
    refresh('workspaces');
  };
  const button = (question: Question, label: string): ReactNode => (
    <button className="button" onClick={() => setAsking(question)}>
      {label}
    </button>
  );

  return (
    <Section title={t.workspaces.settings}>
      <ul className="list settings">
        <Setting name={t.common.name} hint={workspace.name}>
          {mayRename && button('rename', t.workspaces.rename)}
        </Setting>
        <Setting
          name={t.workspaces.leave}
          hint={isLastOwner ? t.workspaces.lastOwner : t.workspaces.leaveHint}
        >
          {!isLastOwner && button('leave', t.workspaces.leave)}
        </Setting>
        {mayDelete && (
          <Setting name={t.workspaces.delete} hint={t.workspaces.deleteWarning}>
            {button('delete', t.workspaces.delete)}
          </Setting>
        )}
      </ul>
      {asking === 'rename' && <NameDialog workspace={workspace} onClose={close} />}
      {asking === 'leave' && (
        <FormDialog
          title={t.workspaces.leaveNamed(workspace.name)}
          action={t.workspaces.confirmLeave}
          danger
          onSubmit={() => goHomeAfter(api.workspaces.removeMember(workspace.id, userId))}
          onClose={close}
        >
          <p>{t.workspaces.leaveHint}</p>
        </FormDialog>
      )}
      {asking === 'delete' && (
        <FormDialog
          title={t.common.deleteNamed(workspace.name)}
          action={t.common.delete}
          danger
          disabled={typed.trim() !== workspace.name}
          onSubmit={() => goHomeAfter(api.workspaces.delete(workspace.id))}
          onClose={close}
        >
          <p>{t.workspaces.deleteWarning}</p>
          <Field label={t.workspaces.typeName} value={typed} onChange={setTyped} />
        </FormDialog>
      )}
    </Section>
  );
}
