import type { Agent, AskOptions, ModelChoice } from '@toolyard/client';
import { chosenModel } from '../chat/ask.js';
import type { Thread, ThreadView } from '../chat/thread.js';
import { mode } from '../state/preferences.js';
import { useAgents } from '../state/queries.js';
import { savedStore } from '../state/saved.js';
import { Store, useStore } from '../state/store.js';
import { workspaceId } from '../state/workspace.js';

/** By workspace, the name of the agent that a new chat begins with. */
const forNewChats = savedStore<Record<string, string>>('agents', (saved) => JSON.parse(saved ?? '{}'), {
  write: JSON.stringify,
  perTab: true,
});

const NO_THREAD = { agent: new Store<string | undefined>(undefined), view: new Store<ThreadView>({}) };

export interface AgentChoice {
  /** Empty for none. A name that no agent has any more stays, so that nothing answers in its place unasked. */
  name: string;
  agent: Agent | undefined;
  /** Absent until they have been read. */
  all: Agent[] | undefined;
  choose: (name: string) => void;
}

export function chooseForNewChats(name: string): void {
  forNewChats.set({ ...forNewChats.get(), [workspaceId() ?? '']: name });
}

/** Who answers the next question. */
export function useAgentChoice(thread: Thread | undefined): AgentChoice {
  const { data: all } = useAgents();
  const picked = useStore((thread ?? NO_THREAD).agent);
  const latest = useStore((thread ?? NO_THREAD).view).turns?.at(-1);
  const first = useStore(forNewChats)[workspaceId() ?? ''];
  const name = picked ?? (latest ? latest.agent : first) ?? '';
  return {
    name,
    agent: all?.find((each) => each.name === name),
    all,
    choose: thread?.agent.set ?? chooseForNewChats,
  };
}

export function askOptions({ name, agent }: AgentChoice, models: ModelChoice[]): AskOptions {
  const model = chosenModel(models)?.name;
  if (!name) return { mode: mode.get(), model };
  return { agent: name, model: agent && !agent.model ? model : undefined };
}
