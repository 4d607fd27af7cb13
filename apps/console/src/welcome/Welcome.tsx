import './welcome.css';
import { Bot, MessageCircleQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import { askOptions, useAgentChoice } from '../agents/choice.js';
import { ask, chosenModel } from '../chat/ask.js';
import type { Thread } from '../chat/thread.js';
import { useAction } from '../state/actions.js';
import { useModels } from '../state/queries.js';
import { useWorkspace } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { Notice } from '../ui/feedback.js';
import { SampleCard } from './SampleCard.js';

const AGENTS_SHOWN = 8;

export function Welcome({ thread }: { thread?: Thread }): ReactNode {
  const t = useText();
  const models = useModels();
  const choice = useAgentChoice(thread);
  const { name, agent, all = [], choose } = choice;
  const { personal } = useWorkspace();
  const { busy, run } = useAction();

  return (
    <div className="scroll welcome">
      <div className="column">
        <div>
          <h2>{name || t.welcome.title}</h2>
          <p className="lead">{t.welcome.lead}</p>
        </div>
        {chosenModel(models)?.offline && (
          <Notice tone="warning">
            <strong>{t.welcome.offlineTitle}</strong> {t.welcome.offline}
          </Notice>
        )}
        {!!agent?.starters.length && (
          <div className="card suggestions" role="group" aria-label={t.agents.starters}>
            {agent.starters.map((question, index) => (
              <button
                key={index}
                disabled={busy}
                onClick={() => run(() => ask(thread, question, askOptions(choice, models)))}
              >
                <MessageCircleQuestion />
                <span className="grow">{question}</span>
              </button>
            ))}
          </div>
        )}
        {!name && all.length > 0 && (
          <div className="card suggestions" role="group" aria-label={t.agents.title}>
            {all.slice(0, AGENTS_SHOWN).map((each) => (
              <button key={each.id} onClick={() => choose(each.name)}>
                <Bot />
                <span className="truncate">{t.agents.ask(each.name)}</span>
              </button>
            ))}
          </div>
        )}
        {/* In a team's workspace, the samples would turn up in everyone's answers. */}
        {!name && personal && <SampleCard thread={thread} />}
      </div>
    </div>
  );
}
