import './layout.css';
import { type LucideIcon, Plus } from 'lucide-react';
import type { ReactNode } from 'react';

export function Section({
  title,
  fact,
  action,
  children,
}: {
  title: string;
  fact?: string;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="stack section">
      <div className="row">
        <h2>{title}</h2>
        <span className="grow muted truncate">{fact}</span>
        {action}
      </div>
      <div className="card">{children}</div>
    </section>
  );
}

/** A row of a `settings` list. */
export function Setting({
  name,
  hint,
  children,
}: {
  name: string;
  hint: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <li>
      <div className="grow field">
        <span>{name}</span>
        <p className="muted">{hint}</p>
      </div>
      <div className="row">{children}</div>
    </li>
  );
}

interface LinkCardProps {
  href: string;
  icon: LucideIcon;
  title: string;
  facts: string;
  badge?: ReactNode;
  summary?: string | null;
}

/** An item of a `cards` list. */
export function LinkCard({ href, icon: Icon, title, facts, badge, summary }: LinkCardProps): ReactNode {
  return (
    <li>
      <a className="card stack" href={href}>
        <div className="row">
          <span className="tile">
            <Icon />
          </span>
          <div className="grow">
            <h2 className="truncate">{title}</h2>
            <p className="eyebrow">{facts}</p>
          </div>
          {badge}
        </div>
        {summary && <p className="muted truncate">{summary}</p>}
      </a>
    </li>
  );
}

export function AddButton({
  label,
  quiet,
  onClick,
}: {
  label: string;
  quiet?: boolean;
  onClick: () => void;
}): ReactNode {
  return (
    <button type="button" className={quiet ? 'button' : 'button primary'} onClick={onClick}>
      <Plus />
      {label}
    </button>
  );
}

/** Labels with their values. One that has none is left out. */
export function Facts({ rows }: { rows: (readonly [label: string, value: ReactNode])[] }): ReactNode {
  return (
    <dl className="facts">
      {rows.map(
        ([label, value]) =>
          value && (
            <div key={label}>
              <dt>{label}</dt>
              <dd className="written">{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
