import './tools.css';
import type { Tool } from '@toolyard/client';
import { Coins } from 'lucide-react';
import type { ReactNode } from 'react';
import { PageHeader } from '../app/PageHeader.js';
import { useAction } from '../state/actions.js';
import { refresh, useMe, useTools } from '../state/queries.js';
import { api } from '../state/session.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { lookup } from '../text/lookup.js';
import { Pending } from '../ui/feedback.js';
import { Switch } from '../ui/Switch.js';
import { ToolIcon } from './ToolIcon.js';

export default function ToolsPage(): ReactNode {
  const t = useText();
  const { data: me } = useMe();
  const { data, error } = useTools();
  const { run } = useAction();
  const toggle = (name: string, enabled: boolean): void =>
    run(() => api.tools.update(name, { enabled }).then(() => refresh('tools')));
  const mayWrite = useMay('tool.write');
  const usable = (data ?? []).filter(({ effect }) => mayWrite || effect !== 'write');
  const groups = Map.groupBy(usable, ({ category }) => lookup(t.tools.categories, category) ?? category);

  return (
    <>
      <PageHeader title={t.tools.title} />
      <div className="scroll">
        <div className="column tools">
          <section className="card row balance">
            <span className="tile">
              <Coins />
            </span>
            <div className="grow">
              <h2>{t.tools.balance}</h2>
              <p className="muted">{t.tools.balanceHint}</p>
            </div>
            <strong>{me?.points.toLocaleString(t.locale)}</strong>
          </section>
          {!data && <Pending error={error} />}
          {[...groups].map(([category, tools]) => (
            <section key={category} className="stack">
              <h2>{category}</h2>
              <ul className="card list">
                {tools.map((tool) => (
                  <ToolRow key={tool.name} tool={tool} onToggle={(enabled) => toggle(tool.name, enabled)} />
                ))}
              </ul>
            </section>
          ))}
        </div>
      </div>
    </>
  );
}

function ToolRow({ tool, onToggle }: { tool: Tool; onToggle: (enabled: boolean) => void }): ReactNode {
  const t = useText();
  const name = lookup(t.calls.names, tool.name) ?? tool.name;
  return (
    <li data-available={tool.available}>
      <span className="tile">
        <ToolIcon name={tool.name} />
      </span>
      <div className="grow">
        <div className="row wrap">
          <h3 title={tool.name}>{name}</h3>
          {tool.effect === 'write' && (
            <span className="badge" data-tone="warning">
              {t.tools.writes}
            </span>
          )}
          {tool.rate_limit !== null && <span className="badge">{t.tools.perMinute(tool.rate_limit)}</span>}
          {!tool.available && <span className="badge">{t.tools.unavailable}</span>}
        </div>
        <p className="muted">
          {lookup(t.tools.summaries, tool.name) ?? tool.description} {tool.unavailable_reason}
        </p>
      </div>
      <Switch
        label={name}
        checked={tool.enabled && tool.available}
        disabled={!tool.available}
        onChange={onToggle}
      />
    </li>
  );
}
