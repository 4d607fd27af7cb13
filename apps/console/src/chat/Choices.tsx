import type { ModelChoice } from '@toolyard/client';
import type { ReactNode } from 'react';
import type { AgentChoice } from '../agents/choice.js';
import { mode, model } from '../state/preferences.js';
import { useStore } from '../state/store.js';
import { useText } from '../text/index.js';
import { Segmented } from '../ui/Segmented.js';
import { chosenModel } from './ask.js';

/** How the next question is answered. */
export function Choices({ models, choice }: { models: ModelChoice[]; choice: AgentChoice }): ReactNode {
  const t = useText();
  const currentMode = useStore(mode);
  useStore(model);
  const chosen = chosenModel(models);

  return (
    <div className="row grow choices">
      {!choice.name && (
        <Segmented
          label={t.chat.mode}
          value={currentMode}
          options={[
            { value: 'agent', label: t.chat.agent, hint: t.chat.agentHint },
            { value: 'simple', label: t.chat.simple, hint: t.chat.simpleHint },
          ]}
          onChange={mode.set}
        />
      )}
      {choice.agent?.model ? (
        <span className="muted truncate">{choice.agent.model}</span>
      ) : models.length > 1 ? (
        <select
          className="muted truncate"
          aria-label={t.chat.model}
          value={chosen?.name}
          onChange={(event) => model.set(event.target.value)}
        >
          {models.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      ) : (
        <span className="muted truncate">{chosen?.offline ? t.chat.offline : chosen?.name}</span>
      )}
    </div>
  );
}
