import './queries.css';
import { BadgeCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ListPage } from '../app/ListPage.js';
import { useVerifiedQueries } from '../state/queries.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { matches, SearchField } from '../ui/SearchField.js';
import { type Draft, QueryDialog } from './QueryDialog.js';
import { QueryTile } from './QueryTile.js';

const BLANK: Draft = { question: '', sql: '', source: null };

export default function QueriesPage(): ReactNode {
  const t = useText();
  const list = useVerifiedQueries();
  const mayWrite = useMay('query.write');
  const [draft, setDraft] = useState<Draft>();
  const [typed, setTyped] = useState('');
  const [onlyBroken, setOnlyBroken] = useState(false);

  return (
    <>
      <ListPage
        icon={BadgeCheck}
        words={t.queries}
        query={list}
        onAdd={mayWrite ? () => setDraft(BLANK) : undefined}
      >
        {(queries) => {
          const broken = queries.filter((query) => query.broken);
          const shown = new Set(
            (onlyBroken && broken.length > 0 ? broken : queries).filter(({ question, sql }) =>
              matches(typed, question, sql),
            ),
          );
          return (
            <>
              <div className="row wrap query-filters">
                <SearchField label={t.queries.search} value={typed} onChange={setTyped} />
                {broken.length > 0 && (
                  <label className="row">
                    <input
                      type="checkbox"
                      checked={onlyBroken}
                      onChange={({ target }) => setOnlyBroken(target.checked)}
                    />
                    {t.queries.onlyBroken(broken.length)}
                  </label>
                )}
              </div>
              {shown.size === 0 && <p className="muted">{t.common.noMatch}</p>}
              <ul className="query-tiles">
                {queries.map((query) => (
                  <QueryTile
                    key={query.id}
                    query={query}
                    hidden={!shown.has(query)}
                    onEdit={mayWrite ? () => setDraft(query) : undefined}
                  />
                ))}
              </ul>
            </>
          );
        }}
      </ListPage>
      {mayWrite && draft && <QueryDialog draft={draft} onClose={() => setDraft(undefined)} />}
    </>
  );
}
