import type { ReactNode } from 'react';
import { CopyButton } from '../ui/CopyButton.js';

const KEYWORDS =
  'select from where group order by having limit offset join left right inner outer full cross on using as and ' +
  'or not in is null like ilike between case when then else end distinct union all with over partition asc ' +
  'desc nulls first last insert into values update set delete returning exists filter true false create grant to';

/** Quoted names are matched only so that the words in them are passed over. */
const SQL_TOKEN = new RegExp(
  String.raw`('[^']*'|"[^"]*"|--.*|\b\d+(?:\.\d+)?\b|\b(?:${KEYWORDS.replaceAll(' ', '|')})\b)`,
  'i',
);

interface Props {
  text: string;
  language?: string;
  /** The same text with marks of its own, in place of the highlighting. */
  children?: ReactNode;
}

export function Code({ text, language, children }: Props): ReactNode {
  return (
    <div className="code">
      <pre tabIndex={0}>
        <code>{children || (language?.toLowerCase() === 'sql' ? highlightSql(text) : text)}</code>
      </pre>
      <CopyButton text={text} />
    </div>
  );
}

function highlightSql(sql: string): ReactNode {
  return sql.split(SQL_TOKEN).map((part, index) =>
    index % 2 === 0 || part.startsWith('"') ? (
      part
    ) : (
      <span key={index} className={kindOf(part)}>
        {part}
      </span>
    ),
  );
}

function kindOf(token: string): string {
  if (token.startsWith('--')) return 'comment';
  return /^['\d]/.test(token) ? 'literal' : 'keyword';
}
