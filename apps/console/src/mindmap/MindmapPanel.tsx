import type { Mindmap } from '@toolyard/client';
import { Download, FoldVertical, UnfoldVertical, Maximize, Network, RotateCw } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { AddDocumentsLink } from '../documents/AddDocumentsLink.js';
import type { Holder } from '../documents/holder.js';
import { report } from '../state/actions.js';
import { useText } from '../text/index.js';
import { download } from '../ui/download.js';
import { Explanation } from '../ui/Explanation.js';
import { Empty, Notice, Pending, Spinner } from '../ui/feedback.js';
import { IconButton } from '../ui/IconButton.js';
import MindmapView, { type MindmapControls } from './MindmapView.js';
import { toPng, toSvg } from './pictures.js';

interface Props {
  holder: Holder;
  stored: { data: Mindmap | undefined; error: unknown };
  /** How many of the documents are ready. */
  completed: number | undefined;
  /** Absent for someone who may not make one. */
  make: (() => void) | undefined;
  /** Whether `make` has to wait. */
  working: boolean;
  /** A map is being made, which doesn't stream. */
  drawing?: boolean;
  /** What has streamed of a new map. */
  live?: string;
  failure: object | undefined;
}

export function MindmapPanel({
  holder,
  stored,
  completed,
  make,
  working,
  drawing,
  live,
  failure,
}: Props): ReactNode {
  const t = useText();
  const controls = useRef<MindmapControls>(null);
  const [unfolded, setUnfolded] = useState(false);
  const markdown = live || stored.data?.mindmap_content;

  if (!markdown && !(stored.data && completed !== undefined)) return <Pending error={stored.error} />;
  if (!markdown) {
    return (
      <Empty icon={Network} title={t.mindmap.empty} hint={t.mindmap.emptyHint}>
        {failure && (
          <Notice tone="danger">
            <Explanation error={failure} />
          </Notice>
        )}
        {completed ? (
          make && (
            <button className="button primary" disabled={working} onClick={make}>
              {working && <Spinner />}
              {t.mindmap.make}
            </button>
          )
        ) : (
          <AddDocumentsLink holder={holder} />
        )}
      </Empty>
    );
  }

  const savePicture = async (name: string, picture: typeof toSvg | typeof toPng): Promise<void> => {
    const tree = controls.current?.tree();
    if (tree) download(name, await picture(tree));
  };
  const formats = {
    SVG: () => savePicture('mindmap.svg', toSvg).catch(report),
    PNG: () => savePicture('mindmap.png', toPng).catch(report),
    Markdown: () => download('mindmap.md', new Blob([markdown], { type: 'text/markdown' })),
  };
  const { truncated, warning, document_names: names = [] } = stored.data ?? {};
  const missing = (completed ?? 0) - names.length;
  return (
    <>
      <div className="row wrap toolbar">
        <span className="grow truncate muted">{live || drawing ? t.mindmap.drawing : names.join(', ')}</span>
        {make && <IconButton icon={RotateCw} label={t.mindmap.remake} disabled={working} onClick={make} />}
        <IconButton
          icon={unfolded ? FoldVertical : UnfoldVertical}
          label={unfolded ? t.mindmap.fold : t.mindmap.unfold}
          onClick={() => setUnfolded(!unfolded)}
        />
        <IconButton icon={Maximize} label={t.common.fit} onClick={() => controls.current?.fit()} />
        {Object.entries(formats).map(([format, save]) => (
          <button
            key={format}
            className="button"
            aria-label={t.common.export(format)}
            onClick={() => void save()}
          >
            <Download />
            {format}
          </button>
        ))}
      </div>
      {!live && (
        <div className="stack mindmap-notes">
          {failure && (
            <Notice tone="danger">
              <strong>{t.mindmap.kept}</strong>
              <Explanation error={failure} />
            </Notice>
          )}
          {warning && (
            <Notice tone="warning">
              <Explanation
                error={{ code: truncated ? 'mindmap_cut' : 'mindmap_by_rules', message: warning }}
              />
            </Notice>
          )}
          {missing > 0 && <Notice tone="accent">{t.mindmap.missing(missing)}</Notice>}
        </div>
      )}
      {/* A failure's notice takes room from the map, which is then fitted afresh. */}
      <MindmapView key={String(!!failure)} markdown={markdown} unfolded={unfolded} controls={controls} />
    </>
  );
}
