import type { Graph } from '@toolyard/contracts';
import { FATES } from '@toolyard/documents';
import { estimateTokens } from '@toolyard/platform';

/** For the entities, and again for the relationships. The rest of the model's budget is for the passages. */
const LIST_TOKENS = 800;

/** What the model reads. `numbers` are the passages' citation numbers, and `notes` go by their `chunk_id`. */
export function findingsText(
  { entities, relationships, chunks }: Graph,
  numbers: number[],
  notes: Map<string, string>,
): string {
  const numberOf = new Map(chunks.map(({ chunk_id }, i) => [chunk_id, numbers[i]]));
  const said = new Set<string>();
  const line = (
    subject: string,
    { description, sources }: Graph['entities' | 'relationships'][number],
  ): string => {
    if (said.has(description)) return `- ${quoted(subject)}`;
    said.add(description);
    const number = numberOf.get(sources[0]?.chunk_id ?? '');
    return `- ${quoted(`${subject}: ${description}`)}${number ? ` [${number}]` : ''}`;
  };

  const passages = chunks.map((passage, i) => {
    const { chunk_id, filename, library, upload_time, newer_version, page, section, content } = passage;
    const age = newer_version ? `; may be out of date, since a newer version ${FATES[newer_version]}` : '';
    const origin = `(${library ? `library ${library}, ` : ''}uploaded ${upload_time.slice(0, 10)}${age})`;
    const place = [filename, page && `page ${page}`, notes.get(chunk_id), section].filter(Boolean).join(', ');
    return `[${numbers[i]}] ${quoted(`${place} ${origin}\n${content}`)}`;
  });
  return [
    list(
      'Entities',
      entities.map((entity) => line(`${entity.entity_name} (${entity.entity_type})`, entity)),
    ),
    list(
      'Relationships',
      relationships.map((edge) => line(`${edge.src_id} – ${edge.tgt_id}`, edge)),
    ),
    `Passages:\n${passages.join('\n\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** A document's own footnote marks would pass for our citation numbers. */
function quoted(text: string): string {
  return text.replace(/\[(\^?\d+(?:[,–-] ?\d+)*)\]/g, '($1)');
}

function list(title: string, lines: string[]): string {
  let left = LIST_TOKENS;
  const fitting = lines.filter((line) => (left -= estimateTokens(line)) >= 0);
  return fitting.length > 0 ? `${title}:\n${fitting.join('\n')}` : '';
}
