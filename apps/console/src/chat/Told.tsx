import type { TurnState } from '@toolyard/client';
import { BookOpenText, ChevronRight } from 'lucide-react';
import { lazy, type ReactNode, useState } from 'react';
import { useText } from '../text/index.js';
import { Boundary } from '../ui/Boundary.js';

const ToldList = lazy(() => import('./ToldList.js'));

/** What the turn's first request described to the model. */
export function Told({ turn }: { turn: TurnState }): ReactNode {
  const t = useText();
  const [open, setOpen] = useState(false);
  const { tables, terms, queries } = turn.context;
  if (tables.length + terms.length + queries.length === 0) return null;
  return (
    <details className="reasoning told" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="row">
        <BookOpenText />
        {t.told.summary(tables.length, terms.length, queries.length)}
        <ChevronRight className="chevron" />
      </summary>
      {open && (
        <Boundary>
          <ToldList turn={turn} />
        </Boundary>
      )}
    </details>
  );
}
