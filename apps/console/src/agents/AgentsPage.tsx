import './agents.css';
import type { Agent } from '@toolyard/client';
import { Bot, Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ListPage } from '../app/ListPage.js';
import { refresh, useAgents, useLibraries, useSources } from '../state/queries.js';
import { links } from '../state/route.js';
import { api } from '../state/session.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { lookup } from '../text/lookup.js';
import { DeleteButton } from '../ui/DeleteButton.js';
import { IconButton } from '../ui/IconButton.js';
import { Facts } from '../ui/layout.js';
import { AgentDialog } from './AgentDialog.js';
import { chooseForNewChats } from './choice.js';

export default function AgentsPage(): ReactNode {
  const t = useText();
  const query = useAgents();
  const mayWrite = useMay('agent.write');
  const [editing, setEditing] = useState<{ agent?: Agent }>();

  return (
    <>
      <ListPage icon={Bot} words={t.agents} query={query} onAdd={mayWrite ? () => setEditing({}) : undefined}>
        {(agents) =>
          agents.map((agent) => (
            <Card key={agent.id} agent={agent} onEdit={mayWrite ? () => setEditing({ agent }) : undefined} />
          ))
        }
      </ListPage>
      {mayWrite && editing && <AgentDialog agent={editing.agent} onClose={() => setEditing(undefined)} />}
    </>
  );
}

function namesOf(
  ids: string[] | null,
  items: { id: string; name: string }[] | undefined,
): string[] | null | undefined {
  return ids && items?.filter(({ id }) => ids.includes(id)).map(({ name }) => name);
}

function Card({ agent, onEdit }: { agent: Agent; onEdit: (() => void) | undefined }): ReactNode {
  const t = useText();
  const scope = [
    [t.chat.model, [agent.model ?? t.agents.anyModel]],
    [t.tools.title, agent.tools && agent.tools.map((name) => lookup(t.calls.names, name) ?? name)],
    [t.libraries.title, namesOf(agent.library_ids, useLibraries().data)],
    [t.sources.title, namesOf(agent.source_ids, useSources().data)],
  ] as const;
  const remove = async (): Promise<void> => {
    await api.agents.delete(agent.id);
    refresh('agents');
  };

  return (
    <section className="card stack agent">
      <div className="row">
        <span className="tile">
          <Bot />
        </span>
        <h2 className="grow truncate">{agent.name}</h2>
        {onEdit && <IconButton icon={Pencil} label={t.common.editNamed(agent.name)} onClick={onEdit} />}
        {onEdit && <DeleteButton name={agent.name} warning={t.agents.deleteWarning} onDelete={remove} />}
        <a
          className="button"
          href={links.new}
          title={t.agents.ask(agent.name)}
          onClick={() => chooseForNewChats(agent.name)}
        >
          {t.agents.chat}
        </a>
      </div>
      {agent.instructions && (
        <p className="written" tabIndex={0}>
          {agent.instructions}
        </p>
      )}
      <Facts
        rows={[
          ...scope.map(
            ([label, names]) =>
              [
                label,
                names === null ? t.subset.all : names && (names.join(', ') || t.agents.nothing),
              ] as const,
          ),
          [t.agents.starters, agent.starters.join('\n')],
        ]}
      />
    </section>
  );
}
