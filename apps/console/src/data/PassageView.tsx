import './passage.css';
import type { Citation } from '@toolyard/client';
import { FileText } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { formatDate } from '../text/format.js';
import { useText } from '../text/index.js';
import { Notice } from '../ui/feedback.js';
import { cellsOf } from './table-rows.js';

interface Props {
  passage: Pick<Citation, 'filename' | 'page' | 'content' | 'library' | 'upload_time' | 'newer_version'>;
  /** Sentences and table rows of the passage to highlight. */
  marked?: string[];
  action?: ReactNode;
}

export function PassageView({ passage, marked = [], action }: Props): ReactNode {
  const t = useText();
  const { library, filename, page, upload_time, content } = passage;
  const facts = [
    library,
    filename,
    page && t.common.page(page),
    upload_time && formatDate(upload_time, t.locale),
  ];
  return (
    <figure className="passage">
      {filename && (
        <figcaption className="row eyebrow">
          <FileText />
          <span className="grow">{facts.filter(Boolean).join(' · ')}</span>
          {action}
        </figcaption>
      )}
      {passage.newer_version && (
        <Notice tone="warning">{t.documents.newerVersion[passage.newer_version]}</Notice>
      )}
      <blockquote>
        {runsOf(content).map((lines, index) =>
          lines.length > 1 ? (
            <Rows key={index} lines={lines} marked={marked} />
          ) : (
            <p key={index}>{withMarks(lines.join(), marked)}</p>
          ),
        )}
      </blockquote>
    </figure>
  );
}

/** Each line alone, but a table's rows together. */
function runsOf(content: string): string[][] {
  const runs: string[][] = [];
  for (const line of content.split('\n')) {
    const last = runs.at(-1);
    const width = cellsOf(line)?.length;
    if (width && last && width === cellsOf(last[0] ?? '')?.length) last.push(line);
    else runs.push([line]);
  }
  return runs;
}

function Rows({ lines, marked }: { lines: string[]; marked: string[] }): ReactNode {
  return (
    <div className="passage-table" tabIndex={0}>
      <table>
        <tbody>
          {lines.map((line, row) => (
            <tr key={row}>
              {cellsOf(line)?.map((cell, column) => (
                <td key={column}>{cell && marked.includes(line.trim()) ? <mark>{cell}</mark> : cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function withMarks(text: string, marked: string[]): ReactNode {
  const sentence = marked.find((each) => text.includes(each));
  if (!sentence) return text;
  const start = text.indexOf(sentence);
  return (
    <Fragment>
      {withMarks(text.slice(0, start), marked)}
      <mark>{sentence}</mark>
      {withMarks(text.slice(start + sentence.length), marked)}
    </Fragment>
  );
}
