import './graph.css';
import { Waypoints } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { AddDocumentsLink } from '../documents/AddDocumentsLink.js';
import type { Holder } from '../documents/holder.js';
import { useQuery } from '../state/queries.js';
import { api } from '../state/session.js';
import { useText } from '../text/index.js';
import { Empty, Pending } from '../ui/feedback.js';
import { EntityDetails } from './EntityDetails.js';
import { EntitySearch } from './EntitySearch.js';
import { GraphCanvas } from './GraphCanvas.js';
import { type Relationship, RelationshipDialog } from './RelationshipDialog.js';

const MAX_ENTITIES = 60;

export default function GraphTab({ holder }: { holder: Holder }): ReactNode {
  const t = useText();
  const { kind, id } = holder;
  const [entity, setEntity] = useState<string>();
  const [relationship, setRelationship] = useState<Relationship>();
  const read = (name?: string): ReturnType<typeof api.conversations.graph> =>
    api[kind].graph(id, { limit: MAX_ENTITIES, entity: name });
  const overview = useQuery(['documents', id, 'graph', undefined], () => read());
  const around = useQuery(['documents', id, 'graph', entity], () => read(entity));

  if (!overview.data) return <Pending error={overview.error} />;
  if (overview.data.entities.length === 0) {
    return (
      <Empty icon={Waypoints} title={t.graph.empty} hint={t.graph.emptyHint}>
        <AddDocumentsLink holder={holder} />
      </Empty>
    );
  }

  return (
    <div className="graph">
      {around.data ? (
        <GraphCanvas graph={around.data} focus={entity} onSelect={setEntity} onOpen={setRelationship} />
      ) : (
        <Pending error={around.error} />
      )}
      <div className="stack graph-panel">
        {entity === undefined ? (
          <EntitySearch
            holder={holder}
            mostMentioned={overview.data.entities.toSorted((a, b) => b.mentions - a.mentions)}
            onSelect={setEntity}
          />
        ) : (
          <EntityDetails
            key={entity}
            holder={holder}
            name={entity}
            graph={around.data}
            onSelect={setEntity}
            onOpen={setRelationship}
          />
        )}
      </div>
      {relationship && (
        <RelationshipDialog
          holder={holder}
          relationship={relationship}
          onClose={() => setRelationship(undefined)}
        />
      )}
    </div>
  );
}
