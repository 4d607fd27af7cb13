import type { Graph } from '@toolyard/client';
import { ArrowLeft, ArrowRight, Maximize2 } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { PassageView } from '../data/PassageView.js';
import type { Holder } from '../documents/holder.js';
import SourceDialog from '../passages/SourceDialog.js';
import { supportingSentences } from '../passages/supporting.js';
import { useText } from '../text/index.js';
import { Skeleton } from '../ui/feedback.js';
import { IconButton } from '../ui/IconButton.js';
import type { Relationship } from './RelationshipDialog.js';

interface Props {
  holder: Holder;
  name: string;
  graph: Graph | undefined;
  onSelect: (name: string | undefined) => void;
  onOpen: (relationship: Relationship) => void;
}

export function EntityDetails({ holder, name, graph, onSelect, onOpen }: Props): ReactNode {
  const t = useText();
  const entity = graph?.entities.find((each) => each.entity_name === name);
  const related = (graph?.relationships ?? [])
    .filter(({ src_id, tgt_id }) => src_id === name || tgt_id === name)
    .map((relationship) => ({
      other: relationship.src_id === name ? relationship.tgt_id : relationship.src_id,
      relationship,
    }));
  const [opened, setOpened] = useState<Graph['chunks'][number]>();
  const claims = useMemo(() => [{ text: name }], [name]);

  return (
    <>
      <button className="button quiet" autoFocus onClick={() => onSelect(undefined)}>
        <ArrowLeft />
        {t.graph.back}
      </button>
      <div>
        <h2>{name}</h2>
        {entity && <p className="muted">{t.graph.mentions(entity.mentions)}</p>}
      </div>
      {!graph && <Skeleton />}
      {entity && <p>{entity.description}</p>}
      {related.length > 0 && <h3 className="eyebrow">{t.graph.relationships}</h3>}
      <ul className="entities">
        {related.map(({ other, relationship }) => (
          <li key={other} className="row">
            <button className="grow" title={t.graph.stated} onClick={() => onOpen(relationship)}>
              <strong>{other}</strong>
              <span className="muted">{relationship.description}</span>
            </button>
            <IconButton icon={ArrowRight} label={t.graph.goTo(other)} onClick={() => onSelect(other)} />
          </li>
        ))}
      </ul>
      {!!graph?.chunks.length && <h3 className="eyebrow">{t.graph.passages}</h3>}
      {graph?.chunks.map((chunk) => (
        <PassageView
          key={chunk.chunk_id}
          passage={chunk}
          marked={supportingSentences(chunk.content, { text: name })}
          action={<IconButton icon={Maximize2} label={t.passages.open} onClick={() => setOpened(chunk)} />}
        />
      ))}
      {opened && (
        <SourceDialog
          holder={holder}
          title={name}
          sources={[opened]}
          claims={claims}
          onClose={() => setOpened(undefined)}
        />
      )}
    </>
  );
}
