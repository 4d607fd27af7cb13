import { ArrowUpRight } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { Code } from '../data/Code.js';
import { PassageView } from '../data/PassageView.js';
import { ExternalLink } from '../markdown/ExternalLink.js';
import { ownImage } from '../markdown/urls.js';
import { SqlRows } from '../sql/SqlResult.js';
import { links } from '../state/route.js';
import { useText } from '../text/index.js';
import { cellText } from '../data/cells.js';
import { Explanation } from '../ui/Explanation.js';
import { Notice } from '../ui/feedback.js';
import type { CallProps } from './props.js';
import { results } from './schemas.js';

const ChartView = lazy(() => import('../chart/ChartView.js'));
const MindmapView = lazy(() => import('../mindmap/MindmapView.js'));

/** For a tool with no view of its own, such as an MCP server's. */
export function RawResult({ call }: CallProps): ReactNode {
  const succeeded = call.result && call.result.status !== 'error';
  const prose = results.prose.safeParse(call.result).data?.result;
  return (
    <>
      {Object.keys(call.arguments).length > 0 && <Code text={JSON.stringify(call.arguments, null, 2)} />}
      {succeeded && <Code text={prose ?? JSON.stringify(call.result, null, 2)} />}
    </>
  );
}

/** A result that has nothing to show says why. */
function Message({ call }: Pick<CallProps, 'call'>): ReactNode {
  return (
    call.result && call.result.status !== 'error' && <p className="call-note muted">{call.result.message}</p>
  );
}

export function TablesResult({ call }: CallProps): ReactNode {
  const t = useText();
  const tables = results.tables.safeParse(call.result).data?.tables;
  if (!tables?.length) return <Message call={call} />;
  return (
    <ul className="list call-list" tabIndex={0}>
      {tables.map((table, index) => (
        <li key={index}>
          <strong>{table.display_name}</strong>
          <span className="grow truncate muted">{table.description}</span>
          {table.row_count !== null && <span className="muted">{t.common.rows(table.row_count)}</span>}
        </li>
      ))}
    </ul>
  );
}

export function SchemaResult({ call }: CallProps): ReactNode {
  const table = results.schema.safeParse(call.result).data?.table;
  if (!table) return <Message call={call} />;
  return (
    <ul className="row wrap call-note">
      {table.columns.map(({ name, type, comment }) => (
        <li key={name} className="badge" title={comment ?? undefined}>
          <strong>{name}</strong> {type}
        </li>
      ))}
    </ul>
  );
}

export function RowsResult({ call, origin }: CallProps): ReactNode {
  return <SqlRows callId={call.id} result={call.result} marked={origin?.cell} />;
}

export function ChartResult({ call }: CallProps): ReactNode {
  const chart = results.chart.safeParse(call.result).data?.chart;
  return chart ? <ChartView chart={chart} /> : <Message call={call} />;
}

export function MindmapResult({ call, conversationId }: CallProps): ReactNode {
  const t = useText();
  const markdown = call.result ? results.mindmap.safeParse(call.result).data?.mindmap_content : call.streamed;
  if (!markdown) return null;
  return (
    <div>
      <MindmapView markdown={markdown} />
      {call.result?.truncated === true && (
        <Notice tone="warning">
          <Explanation error={{ code: 'mindmap_cut', message: call.result.message }} />
        </Notice>
      )}
      <div className="grid-footer row end">
        <a className="button quiet" href={links.conversation(conversationId, 'mindmap')}>
          {t.calls.openMindmap}
          <ArrowUpRight />
        </a>
      </div>
    </div>
  );
}

export function PassagesResult({ call }: CallProps): ReactNode {
  const t = useText();
  const chunks = results.passages.safeParse(call.result).data?.raw_data.chunks;
  if (!call.result || call.result.status === 'error') return null;
  if (!chunks) {
    const nothing = call.result.status === 'info' ? t.calls.nothingToSearch : t.calls.nothingFound;
    const isReading = results.unfinished.safeParse(call.result).success;
    return <p className="call-note muted">{isReading ? t.calls.stillReading : nothing}</p>;
  }
  return (
    <ul className="list call-list" tabIndex={0}>
      {chunks.map((chunk) => (
        <li key={chunk.chunk_id}>
          <PassageView passage={chunk} />
        </li>
      ))}
    </ul>
  );
}

export function ImageResult({ call }: CallProps): ReactNode {
  const url = results.image.safeParse(call.result).data?.image_url;
  const src = url && ownImage(url);
  if (!src) return <Message call={call} />;
  return (
    <div className="call-note">
      <ExternalLink href={src}>
        <img src={src} alt={cellText(call.arguments.user_prompt)} />
      </ExternalLink>
    </div>
  );
}

export function WebResult({ call }: CallProps): ReactNode {
  const pages = results.web.safeParse(call.result).data?.results;
  if (!pages) return <Message call={call} />;
  return (
    <ul className="list call-list">
      {pages.map(({ title, url, snippet }, index) => (
        <li key={index}>
          <div className="grow">
            <ExternalLink href={url}>{title || url}</ExternalLink>{' '}
            <span className="eyebrow">{URL.parse(url)?.host}</span>
            <p className="muted">{snippet}</p>
          </div>
        </li>
      ))}
    </ul>
  );
}
