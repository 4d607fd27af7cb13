import type { Workspace } from '@toolyard/client';
import { type ReactNode, useState } from 'react';
import { refresh } from '../state/queries.js';
import { links } from '../state/route.js';
import { api } from '../state/session.js';
import { openWorkspace } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { Field } from '../ui/Field.js';
import { FormDialog } from '../ui/FormDialog.js';

/** Renames the workspace, or without one makes a new one. */
export default function NameDialog({
  workspace,
  onClose,
}: {
  workspace?: Workspace;
  onClose: () => void;
}): ReactNode {
  const t = useText();
  const [name, setName] = useState(workspace?.name ?? '');
  const save = async (): Promise<void> => {
    const saved = await (workspace
      ? api.workspaces.update(workspace.id, { name })
      : api.workspaces.create({ name }));
    refresh('workspaces');
    if (!workspace) openWorkspace(saved.id, links.members);
  };

  return (
    <FormDialog
      title={workspace ? t.workspaces.rename : t.workspaces.create}
      action={workspace ? undefined : t.common.create}
      disabled={!name.trim()}
      onSubmit={save}
      onClose={onClose}
    >
      <Field
        label={t.common.name}
        hint={workspace ? undefined : t.workspaces.createHint}
        maxLength={200}
        value={name}
        onChange={setName}
      />
    </FormDialog>
  );
}
