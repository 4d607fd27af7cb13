import type { Citation } from '@toolyard/client';
import {
  createContext,
  lazy,
  type MouseEvent,
  type ReactNode,
  Suspense,
  use,
  useMemo,
  useState,
} from 'react';
import type { Holder } from '../documents/holder.js';
import type { Claim } from '../passages/supporting.js';
import { formatDate } from '../text/format.js';
import { useText } from '../text/index.js';
import { Boundary } from '../ui/Boundary.js';
import { claimBefore } from './claims.js';

const SourceDialog = lazy(() => import('../passages/SourceDialog.js'));

/** `[1]`, `[1, 2]`, `[2-4]`, `[^1]`, and the full-width forms that Chinese models write. */
const MARKER = /([[［【]\^?\d[\d\s,，、;–-]{0,80}[\]］】])/;

type Open = (citation: Citation, markers: Element[]) => void;

const Context = createContext<{ citations: Citation[]; open?: Open }>({ citations: [] });

function citedBy(marker: string, citations: Citation[]): Citation[] {
  const ranges = [...marker.matchAll(/(\d+)(?:\s*[–-]\s*(\d+))?/g)];
  return citations.filter(({ n }) =>
    ranges.some(([, first, last = first]) => Number(first) <= n && n <= Number(last)),
  );
}

interface Props {
  holder: Holder;
  question: string;
  citations: Citation[];
  children: ReactNode;
}

/** Lets the markers in its children open their passages. */
export function Citations({ holder, question, citations, children }: Props): ReactNode {
  const t = useText();
  const [opened, setOpened] = useState<{ citation: Citation; claims: Claim[] }>();
  const context = useMemo(() => {
    const open: Open = (citation, markers) =>
      setOpened({ citation, claims: markers.map((marker) => ({ text: claimBefore(marker), question })) });
    return { citations, open };
  }, [citations, question]);

  return (
    <Context value={context}>
      {children}
      {opened && (
        <Boundary>
          <Suspense>
            <SourceDialog
              holder={holder}
              title={opened.citation.title ?? t.chat.source(opened.citation.n)}
              sources={[opened.citation]}
              claims={opened.claims}
              onClose={() => setOpened(undefined)}
            />
          </Suspense>
        </Boundary>
      )}
    </Context>
  );
}

/** Opens the passage of this number, at what was said up to `element`. */
export function useOpenCitation(): (n: number, element: Element) => void {
  const { citations, open } = use(Context);
  return (n, element) => {
    const citation = citations.find((each) => each.n === n);
    if (citation) open?.(citation, [element]);
  };
}

export function CitedText({ text }: { text: string }): ReactNode {
  const t = useText();
  const { citations, open } = use(Context);

  return text.split(MARKER).map((part, index) => {
    const cited = index % 2 === 1 ? citedBy(part, citations) : [];
    if (cited.length === 0) return part;
    return cited.map((citation) => (
      <button
        key={citation.n}
        className="citation"
        data-source={citation.n}
        aria-label={t.chat.source(citation.n)}
        onClick={({ currentTarget }) => open?.(citation, [currentTarget])}
      >
        {citation.n}
      </button>
    ));
  });
}

/** The sources that the answer cites, or all that were found if it cites none. */
export function Sources({ answer }: { answer: string }): ReactNode {
  const t = useText();
  const { citations, open } = use(Context);
  if (citations.length === 0) return null;
  const cited = citedBy(
    answer
      .split(MARKER)
      .filter((_, index) => index % 2 === 1)
      .join(),
    citations,
  );
  const markersOf = ({ n }: Citation, { currentTarget }: MouseEvent): Element[] => [
    ...(currentTarget.closest('.turn')?.querySelectorAll(`[data-source="${n}"]`) ?? []),
  ];

  return (
    <ul className="row wrap sources" aria-label={t.chat.sources}>
      {(cited.length > 0 ? cited : citations).map((citation) => (
        <li key={citation.n}>
          <button className="button" onClick={(event) => open?.(citation, markersOf(citation, event))}>
            <span className="citation">{citation.n}</span>
            <span className="truncate">{citation.filename ?? citation.title ?? citation.url}</span>
            {citation.page && <span className="eyebrow">{t.common.page(citation.page)}</span>}
            {citation.library && (
              <span className="eyebrow truncate">
                {citation.library}
                {citation.upload_time && ` · ${formatDate(citation.upload_time, t.locale)}`}
              </span>
            )}
          </button>
          {citation.newer_version && (
            <p className="outdated">{t.documents.newerVersion[citation.newer_version]}</p>
          )}
        </li>
      ))}
    </ul>
  );
}
