import { ChartColumn, FileSearch, Network, PackageOpen, PencilLine } from 'lucide-react';
import type { ReactNode } from 'react';
import { ask, chosenModel } from '../chat/ask.js';
import { inNewConversation } from '../chat/new-conversation.js';
import type { Thread } from '../chat/thread.js';
import { toast, useAction } from '../state/actions.js';
import { useModels } from '../state/queries.js';
import { useText } from '../text/index.js';
import { Spinner } from '../ui/feedback.js';
import { loadSampleDocuments, loadSampleTables } from './samples.js';

const SUGGESTIONS = [
  { name: 'chart', icon: ChartColumn, about: 'table' },
  { name: 'write', icon: PencilLine, about: 'table' },
  { name: 'search', icon: FileSearch, about: 'documents' },
  { name: 'mindmap', icon: Network, about: 'documents' },
] as const;

export function SampleCard({ thread }: { thread?: Thread }): ReactNode {
  const t = useText();
  const model = chosenModel(useModels());
  const { busy, run } = useAction();
  const inConversation = (fill: (id: string) => Promise<void>): Promise<void> =>
    thread ? fill(thread.id) : inNewConversation(fill);

  const loadAll = async (): Promise<void> => {
    await loadSampleTables();
    await inConversation(loadSampleDocuments);
    toast.set({ tone: 'success', message: t.welcome.samplesLoaded });
  };
  // A suggestion brings the samples that it is about, so it works on an empty account.
  const suggest = async ({ name, about }: (typeof SUGGESTIONS)[number]): Promise<void> => {
    await inConversation(async (id) => {
      await (about === 'table' ? loadSampleTables() : loadSampleDocuments(id));
      await ask(thread, t.welcome.questions[name], { conversation_id: id, model: model?.name });
    });
  };

  return (
    <section className="card">
      <div className="row wrap samples">
        <span className="tile">{busy ? <Spinner /> : <PackageOpen />}</span>
        <div className="grow">
          <h3>{t.welcome.samplesTitle}</h3>
          <p className="muted">{t.welcome.samples}</p>
        </div>
        <button className="button" disabled={busy} onClick={() => run(loadAll)}>
          {t.welcome.loadSamples}
        </button>
      </div>
      <div className="suggestions" role="group" aria-label={t.welcome.suggestions}>
        {SUGGESTIONS.map((suggestion) => (
          <button key={suggestion.name} disabled={busy} onClick={() => run(() => suggest(suggestion))}>
            <suggestion.icon />
            {t.welcome.questions[suggestion.name]}
          </button>
        ))}
      </div>
    </section>
  );
}
