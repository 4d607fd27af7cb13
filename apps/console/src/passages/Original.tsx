import { ToolyardError } from '@toolyard/client';
import { ZoomIn, ZoomOut } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { StoredFile } from '../documents/DownloadButton.js';
import { documentsOf } from '../documents/holder.js';
import { useText } from '../text/index.js';
import { Explanation } from '../ui/Explanation.js';
import { Notice, Skeleton } from '../ui/feedback.js';
import { IconButton } from '../ui/IconButton.js';
import { Pager } from './Pager.js';
import { type Box, openPicture, type Pages } from './pages.js';

/** Sharp on a dense screen, and when enlarged. */
const PAGE_PIXELS = 1600;

export function kindOfOriginal(filename: string): 'pdf' | 'picture' | undefined {
  if (/\.pdf$/i.test(filename)) return 'pdf';
  return /\.(png|jpe?g)$/i.test(filename) ? 'picture' : undefined;
}

async function open({ holder, fileId, filename }: StoredFile, signal: AbortSignal): Promise<Pages> {
  const [file, read] = await Promise.all([
    documentsOf(holder).download(holder.id, fileId, { signal }),
    kindOfOriginal(filename) === 'pdf' ? import('./pdf.js').then(({ openPdf }) => openPdf) : openPicture,
  ]);
  return read(file);
}

interface Props {
  /** Fetched again whenever this is another object. */
  file: StoredFile;
  page: number;
  /** Sentences of that page. */
  marked: string[];
}

/** The page itself, of a PDF or a picture. */
export function Original({ file, page: cited, marked }: Props): ReactNode {
  const t = useText();
  const [pages, setPages] = useState<Pages>();
  const [page, setPage] = useState(cited);
  const [boxes, setBoxes] = useState<Box[]>();
  const [enlarged, setEnlarged] = useState(false);
  const [error, setError] = useState<unknown>();
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const controller = new AbortController();
    const opening = open(file, controller.signal);
    opening.then(
      (opened) => controller.signal.aborted || setPages(opened),
      (cause: unknown) => controller.signal.aborted || setError(cause),
    );
    return () => {
      controller.abort();
      opening.then(
        (opened) => opened.close(),
        () => {},
      );
    };
  }, [file]);

  useEffect(() => {
    let wanted = true;
    pages?.draw(page, PAGE_PIXELS, page === cited ? marked : []).then(
      (drawn) => {
        if (!wanted) return;
        canvas.current?.replaceChildren(drawn.picture);
        setBoxes(drawn.boxes);
      },
      (cause: unknown) => wanted && setError(cause),
    );
    return () => {
      wanted = false;
    };
  }, [pages, page, cited, marked]);

  useEffect(() => {
    const [view, box] = [frame.current, frame.current?.querySelector<HTMLElement>('.page-mark')];
    view?.scrollTo(box ? box.offsetLeft - 24 : 0, box ? box.offsetTop - view.clientHeight / 3 : 0);
  }, [boxes, enlarged]);

  if (error) return <Unavailable error={error} />;
  return (
    <div className="original">
      <div ref={frame} className="page-frame" tabIndex={0}>
        {!boxes && <Skeleton />}
        <div className="page-sheet" data-enlarged={enlarged}>
          <div ref={canvas} role="img" aria-label={`${file.filename} · ${t.common.page(page)}`} />
          {boxes?.map((box, index) => (
            <span key={index} className="page-mark" style={percentages(box)} />
          ))}
        </div>
      </div>
      <div className="row pager">
        <Pager value={page} count={pages?.count ?? 0} words={t.passages.pages} onChange={setPage} />
        <IconButton
          icon={enlarged ? ZoomOut : ZoomIn}
          label={enlarged ? t.common.fit : t.passages.enlarge}
          onClick={() => setEnlarged(!enlarged)}
        />
      </div>
    </div>
  );
}

function percentages(box: Box): Record<string, string> {
  return Object.fromEntries(Object.entries(box).map(([side, part]) => [side, `${part * 100}%`]));
}

function Unavailable({ error }: { error: unknown }): ReactNode {
  return (
    <Notice tone="warning">
      <Explanation
        error={error instanceof ToolyardError ? error : { code: 'page_not_drawn', message: String(error) }}
      />
    </Notice>
  );
}
