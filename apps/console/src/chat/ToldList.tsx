import type { TurnState } from '@toolyard/client';
import { Database, Table2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSources, useTerms, useVerifiedQueries } from '../state/queries.js';
import { links } from '../state/route.js';
import { useAllTables } from '../tables/catalogue.js';
import { useText } from '../text/index.js';
import { Pending } from '../ui/feedback.js';

export default function ToldList({ turn }: { turn: TurnState }): ReactNode {
  const uploads = useAllTables().data;
  const sources = useSources().data;
  const linkOf = (source: string | null, name: string): string | undefined => {
    if (source === null) {
      const table = uploads?.find((each) => each.pg_table_name === name);
      return table && links.table(table.id);
    }
    const found = sources?.find((each) => each.name === source);
    return found && links.source(found.id, name);
  };

  return (
    <div className="stack">
      <ul className="row wrap">
        {turn.context.tables.map(({ source, name }) => (
          <li key={`${source}/${name}`}>
            <a className="badge" href={linkOf(source, name)}>
              {source === null ? <Table2 /> : <Database />}
              <span className="truncate">{source === null ? name : `${source} · ${name}`}</span>
            </a>
          </li>
        ))}
      </ul>
      {turn.context.terms.length > 0 && <Terms turn={turn} />}
      {turn.context.queries.length > 0 && <Queries turn={turn} />}
    </div>
  );
}

function Terms({ turn }: { turn: TurnState }): ReactNode {
  const t = useText();
  const { data: terms, error } = useTerms();
  if (!terms) return <Pending error={error} />;
  return turn.context.terms.map((id) => {
    const term = terms.find((each) => each.id === id);
    if (!term) return <div key={id}>{t.told.deleted}</div>;
    return (
      <div key={id}>
        <a href={links.terms}>{term.term}</a> <Edited turn={turn} at={term.updated_at} />
        <div className="written">{term.definition}</div>
      </div>
    );
  });
}

function Queries({ turn }: { turn: TurnState }): ReactNode {
  const t = useText();
  const { data: queries, error } = useVerifiedQueries();
  if (!queries) return <Pending error={error} />;
  return turn.context.queries.map((id) => {
    const query = queries.find((each) => each.id === id);
    if (!query) return <div key={id}>{t.told.deletedQuery}</div>;
    return (
      <div key={id}>
        <a href={links.queries}>{query.question}</a> <Edited turn={turn} at={query.updated_at} />
        <pre className="written">{query.sql}</pre>
      </div>
    );
  });
}

/** A turn keeps only the ids of what it was told, so what has changed since is marked. */
function Edited({ turn, at }: { turn: TurnState; at: string }): ReactNode {
  const t = useText();
  if (!turn.created_at || Date.parse(at) <= Date.parse(turn.created_at)) return null;
  return (
    <span className="badge" data-tone="warning">
      {t.told.edited}
    </span>
  );
}
