import type { Graph } from '@toolyard/client';
import { type ReactNode, useMemo } from 'react';
import type { Holder } from '../documents/holder.js';
import SourceDialog from '../passages/SourceDialog.js';
import { useQuery } from '../state/queries.js';
import { api } from '../state/session.js';
import { Dialog } from '../ui/Dialog.js';
import { Pending } from '../ui/feedback.js';

export type Relationship = Graph['relationships'][number];

interface Props {
  holder: Holder;
  relationship: Relationship;
  onClose: () => void;
}

/** The passages that state a relationship, first the one that its description came from. */
export function RelationshipDialog({ holder, relationship, onClose }: Props): ReactNode {
  const { src_id: entity, tgt_id: related, description } = relationship;
  const title = `${entity} – ${related}`;
  const { data, error } = useQuery(['documents', holder.id, 'relationship', entity, related], () =>
    api[holder.kind].graph(holder.id, { entity, related }),
  );
  const claims = useMemo(() => [{ text: description, question: title }], [description, title]);

  if (data) return <SourceDialog {...{ holder, title, claims, onClose }} sources={data.chunks} />;
  return (
    <Dialog title={title} onClose={onClose}>
      <Pending error={error} />
    </Dialog>
  );
}
