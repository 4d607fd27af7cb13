// How sources, terms, verified queries and stored values are written in the prompt.
import type { ProfiledSource } from '@toolyard/contracts';
import type { DataIndex, IndexedTable } from './data-index.js';
import { quotedText, sqlLiteral, sqlName, sqlTableName } from './describe-table.js';
import type { IndexedQuery } from './query-index.js';
import type { KnownTerm } from './term-index.js';
import type { StoredValue } from './value-index.js';

const MAY_BE_OLD = 'Its counts, ranges and values may be hours old. Query for any that you report.';

/** Each source's tables under its heading. With one source, only the first part of the prompt needs that. */
export function bySource(
  index: DataIndex,
  tables: IndexedTable[],
  textOf: (table: IndexedTable) => string,
  separator: string,
  isFirstPart = false,
): string {
  return [...new Set(tables.map(({ source }) => source))]
    .map((source) => {
      const own = tables.filter((table) => table.source === source);
      const heading =
        isFirstPart || index.sources.length > 1 ? `${headingOf(index, source, isFirstPart)}\n` : '';
      return heading + own.map(textOf).join(separator);
    })
    .join('\n\n');
}

export function headingOf(
  { sources }: DataIndex,
  { name, dialect, description }: ProfiledSource,
  isFirstPart: boolean,
): string {
  const title =
    name === null
      ? `Uploaded tables (write ${dialect}${sources.length > 1 ? ', and leave source out' : ''})`
      : `Database ${quotedText(name)} (write ${dialect}, and pass source: ${quotedText(name)})`;
  if (!isFirstPart) return `## ${title}`;
  const heading = description ? `## ${title}: ${quotedText(description, 300)}` : `## ${title}`;
  return name === null ? heading : `${heading}\n${MAY_BE_OLD}`;
}

export function section(heading: string, body: string): string {
  return body && `${heading}\n${body}`;
}

export function termLine({ term, synonyms, definition }: KnownTerm): string {
  const also = synonyms.length > 0 ? ` (also ${quotedText(synonyms.join(', '), 200)})` : '';
  return `- ${quotedText(term)}${also}: ${quotedText(definition, Infinity)}`;
}

/** As JSON, the statement keeps its line breaks and can't pass for a part of the prompt. */
export function queryLines({ question, sql, source }: IndexedQuery): string {
  return `- ${quotedText(question, Infinity)}\n  ${JSON.stringify({ sql, source })}`;
}

export function valueLine({ table, column, value }: StoredValue): string {
  const { dialect, name } = table.source;
  const place = name === null ? '' : ` in ${quotedText(name)}`;
  return `- ${sqlTableName(table)}.${sqlName(column, dialect)} = ${sqlLiteral(value, dialect)}${place}`;
}
