import type { Library } from '@toolyard/client';
import { LibraryBig } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ListPage } from '../app/ListPage.js';
import { useLibraries } from '../state/queries.js';
import { links } from '../state/route.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { LinkCard } from '../ui/layout.js';
import { LibraryDialog } from './LibraryDialog.js';

export default function LibrariesPage(): ReactNode {
  const t = useText();
  const query = useLibraries();
  const mayWrite = useMay('library.write');
  const [adding, setAdding] = useState(false);

  return (
    <>
      <ListPage
        icon={LibraryBig}
        words={t.libraries}
        query={query}
        onAdd={mayWrite ? () => setAdding(true) : undefined}
      >
        {(libraries) => (
          <ul className="cards">
            {libraries.map((library) => (
              <Card key={library.id} library={library} />
            ))}
          </ul>
        )}
      </ListPage>
      {mayWrite && adding && <LibraryDialog onClose={() => setAdding(false)} />}
    </>
  );
}

function Card({ library: { id, name, description, documents } }: { library: Library }): ReactNode {
  const t = useText();
  const reading = documents.pending + documents.processing;
  return (
    <LinkCard
      href={links.library(id)}
      icon={LibraryBig}
      title={name}
      facts={[t.chat.attached(documents.completed), reading > 0 && t.chat.reading(reading)]
        .filter(Boolean)
        .join(' · ')}
      badge={
        documents.failed > 0 && (
          <span className="badge" data-tone="danger">
            {t.chat.unreadable(documents.failed)}
          </span>
        )
      }
      summary={description}
    />
  );
}
