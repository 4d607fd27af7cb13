import { type ReactNode, useState } from 'react';
import { timezone } from '../state/preferences.js';
import { refresh, useAgents, useModels, useVerifiedQueries } from '../state/queries.js';
import { links, navigate } from '../state/route.js';
import { api } from '../state/session.js';
import { useText } from '../text/index.js';
import { FormDialog } from '../ui/FormDialog.js';
import { Select } from '../ui/Select.js';

interface Props {
  /** The id of the run that the new one is shown beside. */
  baseline: string | undefined;
  onClose: () => void;
}

export function StartDialog({ baseline, onClose }: Props): ReactNode {
  const t = useText();
  const agents = useAgents().data ?? [];
  const models = useModels();
  const count = useVerifiedQueries().data?.filter(({ broken }) => !broken).length;
  const [agent, setAgent] = useState('');
  const [model, setModel] = useState('');
  const usual = agents.find(({ name }) => name === agent)?.model ?? models.find((each) => each.default)?.name;
  const start = async (): Promise<void> => {
    const { id } = await api.evaluations.start({
      agent: agent || undefined,
      model: model || undefined,
      timezone: timezone(),
    });
    refresh('evaluations');
    navigate(links.runs(baseline ? [id, baseline] : [id]));
  };

  return (
    <FormDialog
      title={t.evaluations.create}
      action={t.evaluations.start}
      disabled={count === 0}
      onSubmit={start}
      onClose={onClose}
    >
      {count !== undefined && <p>{count === 0 ? t.evaluations.noQuestions : t.evaluations.cost(count)}</p>}
      <Select
        label={t.agents.choose}
        none={t.agents.standard}
        names={agents.map(({ name }) => name)}
        value={agent}
        onChange={setAgent}
      />
      <Select
        label={t.chat.model}
        none={t.evaluations.usualModel(usual ?? '')}
        names={models.map(({ name }) => name)}
        value={model}
        onChange={setModel}
      />
    </FormDialog>
  );
}
