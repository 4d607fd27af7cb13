import type { Graph } from '@toolyard/client';
import { type ReactNode, useState } from 'react';
import useSWR from 'swr';
import type { Holder } from '../documents/holder.js';
import { api } from '../state/session.js';
import { explain } from '../text/explain.js';
import { useText } from '../text/index.js';
import { SearchField, usePaused } from '../ui/SearchField.js';

interface Props {
  holder: Holder;
  mostMentioned: Graph['entities'];
  onSelect: (name: string) => void;
}

/** Searches the whole graph, not only what is drawn. It is also the keyboard's way to an entity. */
export function EntitySearch({ holder, mostMentioned, onSelect }: Props): ReactNode {
  const t = useText();
  const [typed, setTyped] = useState('');
  const search = usePaused(typed);
  const { data, error } = useSWR<Graph, unknown>(
    search ? ['entities', holder.id, search] : null,
    () => api[holder.kind].graph(holder.id, { search, limit: 50 }),
    { keepPreviousData: true },
  );
  const entities = (search && data?.entities) || mostMentioned;

  return (
    <>
      <SearchField label={t.graph.search} value={typed} onChange={setTyped} />
      <p className="eyebrow" role="status">
        {error
          ? explain(error, t).wording
          : search
            ? t.graph.matches(entities.length)
            : t.graph.showing(entities.length)}
      </p>
      <ul className="entities">
        {entities.map(({ entity_name, mentions }) => (
          <li key={entity_name}>
            <button className="row" onClick={() => onSelect(entity_name)}>
              <span className="grow truncate">{entity_name}</span>
              <span className="eyebrow" title={t.graph.mentions(mentions)}>
                {mentions}
              </span>
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}
