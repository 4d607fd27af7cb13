import './switcher.css';
import { Check, ChevronsUpDown, Plus } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useId, useState } from 'react';
import logo from '../app/logo.svg';
import { useWorkspaces } from '../state/queries.js';
import { links } from '../state/route.js';
import { useWorkspace, workspaceLink } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { nameOf } from './names.js';

const NameDialog = lazy(() => import('./NameDialog.js'));

export function Switcher(): ReactNode {
  const t = useText();
  const menuId = useId();
  const current = useWorkspace();
  const { data: all = [], mutate } = useWorkspaces();
  const [creating, setCreating] = useState(false);
  const name = nameOf(current, t);
  const label = (
    <>
      <img src={logo} alt="" width={24} height={24} />
      <span className="grow">
        <strong className="truncate">{current.personal ? 'Toolyard' : name}</strong>
        <span className="eyebrow truncate">{current.personal ? name : t.members.roles[current.role]}</span>
      </span>
    </>
  );

  // A token that names its workspace reaches no other, not even a personal one.
  if (!all.some(({ personal }) => personal)) return <div className="switcher">{label}</div>;
  return (
    <>
      <button
        className="switcher"
        popoverTarget={menuId}
        title={t.workspaces.change}
        onClick={() => void mutate()}
      >
        {label}
        <ChevronsUpDown />
      </button>
      <div id={menuId} className="workspace-menu" popover="auto">
        <ul aria-label={t.workspaces.title}>
          {all.map((each) => (
            <li key={each.id} className="nav-item">
              <a
                href={each.id === current.id ? links.new : workspaceLink(each.id)}
                aria-current={each.id === current.id || undefined}
                onClick={() => document.getElementById(menuId)?.hidePopover()}
              >
                <span className="grow truncate">{nameOf(each, t)}</span>
                {!each.personal && <span className="eyebrow">{t.members.roles[each.role]}</span>}
                {each.id === current.id && <Check />}
              </a>
            </li>
          ))}
        </ul>
        <button className="button quiet" popoverTarget={menuId} onClick={() => setCreating(true)}>
          <Plus />
          {t.workspaces.create}
        </button>
      </div>
      {creating && (
        <Suspense>
          <NameDialog onClose={() => setCreating(false)} />
        </Suspense>
      )}
    </>
  );
}
