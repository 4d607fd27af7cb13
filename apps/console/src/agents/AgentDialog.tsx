import type { Agent } from '@toolyard/client';
import type { ReactNode } from 'react';
import { refresh, useLibraries, useModels, useSources, useTools } from '../state/queries.js';
import { api } from '../state/session.js';
import { useText } from '../text/index.js';
import { lookup } from '../text/lookup.js';
import { Field, linesOf } from '../ui/Field.js';
import { FormDialog } from '../ui/FormDialog.js';
import { Select } from '../ui/Select.js';
import { type Option, Subset } from '../ui/Subset.js';
import { useEdits } from '../ui/use-edits.js';

function optionsOf(items: { id: string; name: string }[] = []): Option[] {
  return items.map(({ id, name }) => ({ value: id, label: name }));
}

/** Edits the agent, or without one makes a new one. */
export function AgentDialog({ agent, onClose }: { agent?: Agent; onClose: () => void }): ReactNode {
  const t = useText();
  const { values, changes, edit } = useEdits({
    name: agent?.name ?? '',
    instructions: agent?.instructions ?? '',
    model: agent?.model ?? null,
    tools: agent?.tools ?? null,
    library_ids: agent?.library_ids ?? null,
    source_ids: agent?.source_ids ?? null,
    starters: agent?.starters.join('\n') ?? '',
  });
  const models = new Set([...useModels().map(({ name }) => name), ...(agent?.model ? [agent.model] : [])]);
  const offered = (useTools().data ?? []).filter(({ available }) => available).map(({ name }) => name);
  const tools = [...new Set([...offered, ...(agent?.tools ?? [])])];
  const save = async (): Promise<void> => {
    const { starters, ...others } = changes;
    const fields = { ...others, starters: starters === undefined ? undefined : linesOf(starters) };
    await (agent ? api.agents.update(agent.id, fields) : api.agents.create({ ...fields, name: values.name }));
    refresh('agents');
  };

  return (
    <FormDialog
      wide
      title={agent ? t.common.editNamed(agent.name) : t.agents.create}
      action={agent ? undefined : t.common.create}
      disabled={!values.name.trim()}
      onSubmit={save}
      onClose={onClose}
    >
      <Field
        label={t.common.name}
        hint={agent && t.agents.nameHint}
        maxLength={80}
        value={values.name}
        onChange={edit('name')}
      />
      <Field
        label={t.agents.instructions}
        placeholder={t.agents.example}
        rows={5}
        value={values.instructions}
        onChange={edit('instructions')}
      />
      <Field
        label={t.agents.starters}
        hint={t.agents.startersHint}
        rows={3}
        value={values.starters}
        onChange={edit('starters')}
      />
      <Select
        label={t.chat.model}
        none={t.agents.anyModel}
        names={models}
        value={values.model ?? ''}
        onChange={(name) => edit('model')(name || null)}
      />
      <Subset
        label={t.tools.title}
        allHint={t.agents.allTools}
        options={tools.map((name) => ({ value: name, label: lookup(t.calls.names, name) ?? name }))}
        value={values.tools}
        onChange={edit('tools')}
      />
      <Subset
        label={t.libraries.title}
        allHint={t.agents.allLibraries}
        options={optionsOf(useLibraries().data)}
        value={values.library_ids}
        onChange={edit('library_ids')}
      />
      <Subset
        label={t.sources.title}
        allHint={t.agents.allSources}
        options={optionsOf(useSources().data)}
        value={values.source_ids}
        onChange={edit('source_ids')}
      />
    </FormDialog>
  );
}
