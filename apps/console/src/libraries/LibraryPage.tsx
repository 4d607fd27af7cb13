import type { Library } from '@toolyard/client';
import { LibraryBig, Pencil } from 'lucide-react';
import { lazy, type ReactNode, useEffect, useMemo, useState } from 'react';
import { GonePage } from '../app/GonePage.js';
import { PageHeader } from '../app/PageHeader.js';
import DocumentsTab from '../documents/DocumentsTab.js';
import { type Holder, noteProgress } from '../documents/holder.js';
import { checkConnection } from '../state/connection.js';
import { nullIfGone, refresh, useQuery, useRefreshOn } from '../state/queries.js';
import { LIBRARY_TABS, type LibraryTab, links } from '../state/route.js';
import { api, noticeRefusal } from '../state/session.js';
import { refreshHere } from '../state/topics.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { Boundary } from '../ui/Boundary.js';
import { DeleteButton } from '../ui/DeleteButton.js';
import { Pending } from '../ui/feedback.js';
import { IconButton } from '../ui/IconButton.js';
import { Tabs } from '../ui/Tabs.js';
import { LibraryDialog } from './LibraryDialog.js';

const GraphTab = lazy(() => import('../graph/GraphTab.js'));
const LibraryMindmap = lazy(() => import('./LibraryMindmap.js'));

export default function LibraryPage({ id, tab }: { id: string; tab: LibraryTab }): ReactNode {
  const t = useText();
  const {
    data: library,
    error,
    mutate,
  } = useQuery(['libraries', id], () => api.libraries.get(id).catch(nullIfGone));
  useRefreshOn('documents', mutate);
  const mayWrite = useMay('library.write');
  const holder = useMemo<Holder>(() => ({ kind: 'libraries', id }), [id]);
  useEffect(() => watch(id), [id]);

  if (library === null) return <GonePage icon={LibraryBig} words={t.libraries} list={links.libraries} />;
  return (
    <>
      <PageHeader title={library?.name ?? t.libraries.title}>
        {library && mayWrite && <Actions library={library} />}
        <Tabs tabs={LIBRARY_TABS} current={tab} linkOf={(each) => links.library(id, each)} />
      </PageHeader>
      {library ? (
        <Boundary key={tab}>
          {tab === 'documents' && (
            <DocumentsTab holder={holder} failed={library.documents.failed}>
              {library.description && <p className="written">{library.description}</p>}
            </DocumentsTab>
          )}
          {tab === 'mindmap' && <LibraryMindmap holder={holder} completed={library.documents.completed} />}
          {tab === 'graph' && <GraphTab holder={holder} />}
        </Boundary>
      ) : (
        <Pending error={error} />
      )}
    </>
  );
}

/** Follows the library's documents, whoever adds them. Returns the function that stops it. */
function watch(id: string): () => void {
  const controller = new AbortController();
  const { signal } = controller;
  const onConnection = (connected: boolean): void =>
    connected ? refreshHere('documents') : checkConnection();
  const follow = async (): Promise<void> => {
    for await (const event of api.libraries.watch(id, { signal, onConnection })) noteProgress(event);
  };
  follow().catch((error: unknown) => {
    if (signal.aborted) return;
    noticeRefusal(error);
    refreshHere('libraries');
  });
  return () => controller.abort();
}

function Actions({ library }: { library: Library }): ReactNode {
  const t = useText();
  const [editing, setEditing] = useState(false);
  const remove = async (): Promise<void> => {
    await api.libraries.delete(library.id);
    // In place of this page, so that Back doesn't lead to it.
    location.replace(links.libraries);
    refresh('libraries', 'agents');
  };
  return (
    <>
      <IconButton icon={Pencil} label={t.common.editNamed(library.name)} onClick={() => setEditing(true)} />
      <DeleteButton name={library.name} warning={t.libraries.deleteWarning} onDelete={remove} />
      {editing && <LibraryDialog library={library} onClose={() => setEditing(false)} />}
    </>
  );
}
