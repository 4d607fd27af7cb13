import { type ReactNode, useState } from 'react';
import { type Holder, useMayChange } from '../documents/holder.js';
import { MindmapPanel } from '../mindmap/MindmapPanel.js';
import { useAction } from '../state/actions.js';
import { refresh, useQuery } from '../state/queries.js';
import { api } from '../state/session.js';

export default function LibraryMindmap({
  holder,
  completed,
}: {
  holder: Holder;
  completed: number;
}): ReactNode {
  const stored = useQuery(['mindmap', holder.id], () => api.libraries.mindmap(holder.id));
  const { busy, run } = useAction();
  const [failure, setFailure] = useState<object>();
  const make = async (): Promise<void> => {
    setFailure(undefined);
    const { result } = await api.libraries.makeMindmap(holder.id);
    if (result.status !== 'success') setFailure({ code: result.error, message: result.message });
    await stored.mutate();
    refresh('mindmap');
  };

  return (
    <MindmapPanel
      make={useMayChange(holder) ? () => run(make) : undefined}
      working={busy}
      drawing={busy}
      {...{ holder, stored, completed, failure }}
    />
  );
}
