import './passages.css';
import type { Citation } from '@toolyard/client';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { PassageView } from '../data/PassageView.js';
import { DocumentWarning } from '../documents/DocumentWarning.js';
import { DownloadButton } from '../documents/DownloadButton.js';
import type { Holder } from '../documents/holder.js';
import { ExternalLink } from '../markdown/ExternalLink.js';
import { links } from '../state/route.js';
import { useText } from '../text/index.js';
import { Dialog } from '../ui/Dialog.js';
import { kindOfOriginal, Original } from './Original.js';
import { Pager } from './Pager.js';
import { type Claim, supportingSentences } from './supporting.js';

type Source = Omit<Citation, 'n'>;

interface Props {
  holder: Holder;
  title: string;
  /** Best first. */
  sources: Source[];
  claims: Claim[];
  onClose: () => void;
}

/** A passage with the sentence behind a claim, beside the page that it was read from. */
export default function SourceDialog({ title, sources, onClose, ...rest }: Props): ReactNode {
  const t = useText();
  const [number, setNumber] = useState(1);
  const source = sources[number - 1];

  return (
    <Dialog title={title} onClose={onClose}>
      {source ? <SourceView key={number} source={source} {...rest} /> : <p>{t.passages.gone}</p>}
      <Pager value={number} count={sources.length} words={t.passages.passages} onChange={setNumber} />
    </Dialog>
  );
}

function SourceView({
  holder,
  source,
  claims,
}: Pick<Props, 'holder' | 'claims'> & { source: Source }): ReactNode {
  const t = useText();
  const { content, file_id, filename = '', library_id, page, url } = source;
  const text = useRef<HTMLDivElement>(null);
  const marked = useMemo(
    () => claims.flatMap((claim) => supportingSentences(content, claim)),
    [content, claims],
  );
  useEffect(() => {
    text.current?.querySelector('mark')?.scrollIntoView({ block: 'nearest' });
  }, []);
  const file = useMemo(() => {
    const own: Holder = library_id ? { kind: 'libraries', id: library_id } : holder;
    return file_id ? { holder: own, fileId: file_id, filename } : undefined;
  }, [holder, library_id, file_id, filename]);

  return (
    <div className="source">
      <div ref={text} className="stack source-text" tabIndex={0}>
        <PassageView passage={source} marked={marked} action={file && <DownloadButton {...file} />} />
        {file && <DocumentWarning {...file} />}
        {library_id && holder.id !== library_id && (
          <a className="muted" href={links.library(library_id)}>
            {t.libraries.open(source.library ?? '')}
          </a>
        )}
        {url && <ExternalLink href={url}>{url}</ExternalLink>}
      </div>
      {file && kindOfOriginal(filename) && <Original file={file} page={page ?? 1} marked={marked} />}
    </div>
  );
}
