import './figures.css';
import type { Figure } from '@toolyard/client';
import { createContext, lazy, type ReactNode, Suspense, useState } from 'react';
import type { Thread } from '../chat/thread.js';
import { useText } from '../text/index.js';
import { Boundary } from '../ui/Boundary.js';

const FigureDialog = lazy(() => import('./FigureDialog.js'));

const UNTRACED_NAMED = 8;

export const OpenResult = createContext<(figure: Figure) => void>(() => {});

/** Lets the figures in its children open the results that they come from. */
export function Figures({ thread, children }: { thread: Thread; children: ReactNode }): ReactNode {
  const [opened, setOpened] = useState<Figure>();
  return (
    <OpenResult value={setOpened}>
      {children}
      {opened && (
        <Boundary>
          <Suspense>
            <FigureDialog thread={thread} figure={opened} onClose={() => setOpened(undefined)} />
          </Suspense>
        </Boundary>
      )}
    </OpenResult>
  );
}

/** Explains the mark to those who can't hover over it or see it, and names a figure that Markdown made a list's number. */
export function Untraced({ figures }: { figures: Figure[] }): ReactNode {
  const t = useText();
  const texts = [...new Set(figures.filter(({ traced }) => !traced).map(({ text }) => text))];
  if (texts.length === 0) return null;
  return (
    <p className="muted untraced-note">
      <span className="figure untraced">{t.figures.notFromResult}</span>
      {t.figures.named(texts.slice(0, UNTRACED_NAMED), texts.length - UNTRACED_NAMED)}
    </p>
  );
}
