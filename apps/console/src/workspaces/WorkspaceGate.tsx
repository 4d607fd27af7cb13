import { type ReactNode, useLayoutEffect } from 'react';
import { Doorway } from '../app/Doorway.js';
import { toast } from '../state/actions.js';
import { useWorkspaces } from '../state/queries.js';
import { useStore } from '../state/store.js';
import { followWorkspaces, workspace, workspaceLink } from '../state/workspace.js';
import { currentText, useText } from '../text/index.js';
import { Explanation } from '../ui/Explanation.js';
import { Notice, Skeleton } from '../ui/feedback.js';
import { nameOf } from './names.js';

/** Shows its children for as long as the user belongs to the page's workspace. */
export function WorkspaceGate({ children }: { children: ReactNode }): ReactNode {
  const t = useText();
  const { data: all, error } = useWorkspaces();
  const current = useStore(workspace);
  useLayoutEffect(() => {
    if (!all) return;
    const before = workspace.get()?.role;
    followWorkspaces(all);
    const role = workspace.get()?.role;
    if (before && role && role !== before)
      toast.set({ tone: 'accent', message: currentText().workspaces.roleChanged[role] });
    if (!role) document.title = 'Toolyard';
  }, [all]);

  if (current) return children;
  if (current === null) {
    return (
      <Doorway title={t.workspaces.gone}>
        <p className="muted">{t.workspaces.goneHint}</p>
        {all?.[0] && (
          <a className="button primary" href={workspaceLink(all[0].id)}>
            <span className="truncate">{t.workspaces.open(nameOf(all[0], t))}</span>
          </a>
        )}
      </Doorway>
    );
  }
  if (!error) return <Skeleton />;
  return (
    <Doorway title={t.common.failed}>
      <Notice tone="danger">
        <Explanation error={error} />
      </Notice>
    </Doorway>
  );
}
