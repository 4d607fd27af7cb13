import { Bot } from 'lucide-react';
import type { ReactNode } from 'react';
import { useText } from '../text/index.js';
import type { AgentChoice } from './choice.js';

export function AgentSelect({ choice: { name, agent, all, choose } }: { choice: AgentChoice }): ReactNode {
  const t = useText();
  if (!name && !all?.length) return null;
  const isGone = !!name && !!all && !agent;
  return (
    <label className="agent-select" data-tone={isGone ? 'danger' : name ? 'accent' : undefined}>
      <Bot />
      <select
        className="truncate"
        aria-label={t.agents.choose}
        value={name}
        onChange={({ target }) => choose(target.value)}
      >
        <option value="">{t.agents.standard}</option>
        {name && !agent && <option value={name}>{isGone ? t.agents.gone(name) : name}</option>}
        {all?.map((each) => (
          <option key={each.id} value={each.name}>
            {each.name}
          </option>
        ))}
      </select>
    </label>
  );
}
