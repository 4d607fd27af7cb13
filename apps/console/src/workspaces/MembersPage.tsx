import './members.css';
import type { Member, Role } from '@toolyard/client';
import { ChevronDown, UserMinus, Users } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { PageHeader } from '../app/PageHeader.js';
import { refresh, useAll, useMe } from '../state/queries.js';
import { api } from '../state/session.js';
import { useMay, useWorkspace } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { Empty, Notice, Pending } from '../ui/feedback.js';
import { FormDialog } from '../ui/FormDialog.js';
import { IconButton } from '../ui/IconButton.js';
import { Section } from '../ui/layout.js';
import { Invitations } from './Invitations.js';
import { RoleChoice } from './RoleChoice.js';
import { WorkspaceSettings } from './WorkspaceSettings.js';

export default function MembersPage(): ReactNode {
  const t = useText();
  const { personal } = useWorkspace();
  return (
    <>
      <PageHeader title={t.members.title} />
      {personal ? <Empty icon={Users} title={t.members.alone} hint={t.members.aloneHint} /> : <Team />}
    </>
  );
}

function Team(): ReactNode {
  const t = useText();
  const workspace = useWorkspace();
  const { data: me } = useMe();
  const { data: members, error } = useAll(['members'], (page) => api.workspaces.members(workspace.id, page));
  const byTokens = workspace.external_id !== null;
  const manages = useMay('member.manage') && !byTokens;
  if (!members || !me) return <Pending error={error} />;
  const isLastOwner =
    workspace.role === 'owner' && members.filter(({ role }) => role === 'owner').length === 1;

  return (
    <div className="scroll">
      <div className="column">
        {byTokens && <Notice tone="accent">{t.members.byTokens}</Notice>}
        <Section title={t.members.count(members.length)}>
          <ul className="list members">
            {members.map((member) => {
              const isMe = member.user_id === me.id;
              return (
                <Row
                  key={member.user_id}
                  member={member}
                  isMe={isMe}
                  editable={manages && !(isMe && isLastOwner)}
                />
              );
            })}
          </ul>
        </Section>
        {manages && <Invitations />}
        {!byTokens && <WorkspaceSettings userId={me.id} isLastOwner={isLastOwner} />}
      </div>
    </div>
  );
}

function Row({ member, isMe, editable }: { member: Member; isMe: boolean; editable: boolean }): ReactNode {
  const t = useText();
  const { id } = useWorkspace();
  const [removing, setRemoving] = useState(false);
  const [role, setRole] = useState<Role>();
  const change = async (request: Promise<unknown>): Promise<void> => {
    await request.finally(() => refresh('members', 'workspaces'));
  };

  return (
    <li>
      <span className="tile" aria-hidden>
        {Array.from(member.name)[0]?.toUpperCase()}
      </span>
      <div className="row grow">
        <strong className="truncate">{member.name}</strong>
        {isMe && <span className="badge">{t.members.you}</span>}
      </div>
      {editable ? (
        <button
          className="button"
          title={t.members.changeRole(member.name)}
          onClick={() => setRole(member.role)}
        >
          {t.members.roles[member.role]}
          <ChevronDown />
        </button>
      ) : (
        <span className="muted" title={t.members.may[member.role]}>
          {t.members.roles[member.role]}
        </span>
      )}
      {editable && !isMe && (
        <IconButton
          icon={UserMinus}
          label={t.members.removeNamed(member.name)}
          onClick={() => setRemoving(true)}
        />
      )}
      {editable && role && (
        <FormDialog
          title={t.members.changeRole(member.name)}
          onSubmit={() => change(api.workspaces.setMember(id, member.user_id, role))}
          onClose={() => setRole(undefined)}
        >
          <RoleChoice value={role} onChange={setRole} />
        </FormDialog>
      )}
      {editable && removing && (
        <FormDialog
          title={t.members.removeNamed(member.name)}
          action={t.members.remove}
          danger
          onSubmit={() => change(api.workspaces.removeMember(id, member.user_id))}
          onClose={() => setRemoving(false)}
        >
          <p>{t.members.removeWarning}</p>
        </FormDialog>
      )}
    </li>
  );
}
