import type { Role } from '@toolyard/client';
import { type ReactNode, useId } from 'react';
import { useText } from '../text/index.js';

const ROLES = ['viewer', 'editor', 'owner'] as const;

export function RoleChoice({ value, onChange }: { value: Role; onChange: (role: Role) => void }): ReactNode {
  const t = useText();
  const group = useId();
  return (
    <fieldset className="roles" aria-label={t.members.role}>
      {ROLES.map((role) => (
        <label key={role} className="row">
          <input type="radio" name={group} checked={role === value} onChange={() => onChange(role)} />
          <span className="grow">
            <strong>{t.members.roles[role]}</strong> <span className="muted">{t.members.may[role]}</span>
          </span>
        </label>
      ))}
    </fieldset>
  );
}
