import { Database } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ListPage } from '../app/ListPage.js';
import { useSources } from '../state/queries.js';
import { links } from '../state/route.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { LinkCard } from '../ui/layout.js';
import { ConnectDialog } from './ConnectDialog.js';

export default function SourcesPage(): ReactNode {
  const t = useText();
  const query = useSources();
  const manages = useMay('source.manage');
  const [adding, setAdding] = useState(false);

  return (
    <>
      <ListPage
        icon={Database}
        words={t.sources}
        query={query}
        onAdd={manages ? () => setAdding(true) : undefined}
      >
        {(sources) => (
          <ul className="cards">
            {sources.map((source) => (
              <LinkCard
                key={source.id}
                href={links.source(source.id)}
                icon={Database}
                title={source.name}
                facts={`${source.dialect} · ${t.sources.tables(source.table_count)}`}
                badge={
                  source.refresh_error && (
                    <span className="badge" data-tone="danger">
                      {t.sources.stale}
                    </span>
                  )
                }
                summary={source.description}
              />
            ))}
          </ul>
        )}
      </ListPage>
      {manages && adding && <ConnectDialog onClose={() => setAdding(false)} />}
    </>
  );
}
