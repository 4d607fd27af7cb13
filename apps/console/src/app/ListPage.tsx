import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Empty, Pending } from '../ui/feedback.js';
import { AddButton } from '../ui/layout.js';
import { PageHeader } from './PageHeader.js';

interface Props<Item> {
  icon: LucideIcon;
  words: { title: string; lead: string; none: string; create: string };
  query: { data: Item[] | undefined; error: unknown };
  /** Absent for someone who may not add one. */
  onAdd: (() => void) | undefined;
  children: (items: Item[]) => ReactNode;
}

/** All of a kind that the workspace has. */
export function ListPage<Item>({ icon, words, query, onAdd, children }: Props<Item>): ReactNode {
  const { data, error } = query;
  const add = onAdd && <AddButton label={words.create} onClick={onAdd} />;
  return (
    <>
      <PageHeader title={words.title}>{!!data?.length && add}</PageHeader>
      {!data && <Pending error={error} />}
      {data?.length === 0 && (
        <Empty icon={icon} title={words.none} hint={words.lead}>
          {add}
        </Empty>
      )}
      {!!data?.length && (
        <div className="scroll">
          <div className="column">
            <p className="muted">{words.lead}</p>
            {children(data)}
          </div>
        </div>
      )}
    </>
  );
}
