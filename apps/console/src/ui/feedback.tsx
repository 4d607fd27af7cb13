import './feedback.css';
import { CircleAlert, CircleCheck, Info, LoaderCircle, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { isPassing } from '../state/connection.js';
import { useText } from '../text/index.js';
import { Explanation } from './Explanation.js';

const NOTICE_ICONS = { accent: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone: keyof typeof NOTICE_ICONS;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone, action, children }: NoticeProps): ReactNode {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === 'danger' ? 'alert' : undefined}>
      <Icon />
      <div className="grow">{children}</div>
      {action}
    </div>
  );
}

/** Why something was not done, if there is an error. */
export function Refusal({ error }: { error: unknown }): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="danger">
      <Explanation error={error} />
    </Notice>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  hint: ReactNode;
  tone?: 'danger';
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, hint, tone, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <span className="tile" data-tone={tone}>
        <Icon />
      </span>
      <h2>{title}</h2>
      <div className="hint">{hint}</div>
      {children}
    </div>
  );
}

export function Spinner(): ReactNode {
  return <LoaderCircle className="spinner" />;
}

export function Skeleton(): ReactNode {
  return (
    <div className="skeleton" role="status" aria-label={useText().common.loading}>
      <span />
      <span />
      <span />
    </div>
  );
}

export function Failure({ error }: { error: unknown }): ReactNode {
  const t = useText();
  return (
    <Empty tone="danger" icon={CircleAlert} title={t.common.failed} hint={<Explanation error={error} />}>
      {/* What failed for a passing fault is read again by itself, and reloading would lose the page. */}
      {!isPassing(error) && (
        <button className="button" onClick={() => location.reload()}>
          {t.common.reload}
        </button>
      )}
    </Empty>
  );
}

/** What stands in for data that has not come: its error, or a skeleton. */
export function Pending({ error }: { error: unknown }): ReactNode {
  return error ? <Failure error={error} /> : <Skeleton />;
}

export function ShowMore({ onClick }: { onClick: (() => void) | undefined }): ReactNode {
  const t = useText();
  if (!onClick) return null;
  return (
    <button type="button" className="button quiet" onClick={onClick}>
      {t.common.showMore}
    </button>
  );
}
