import { tally } from '@toolyard/documents/text';

/** A chunk's id (float64), the term's count in it and its length in terms (uint16 each). */
export const ENTRY_BYTES = 12;
const MAX_UINT16 = 0xffff;

interface Posting {
  chunk: number;
  count: number;
  length: number;
}

export interface PostingsRow {
  term: string;
  /** Base64. Rows of one term concatenate, so PostgreSQL sends a term's postings as a single value. */
  entries: string;
}

interface ChunkTerms {
  id: number;
  terms: string[];
  /** Further ways to find the same words, which add nothing to the chunk's length. */
  aliases?: string[];
}

export function postingsRows(chunks: ChunkTerms[]): PostingsRow[] {
  const postings = chunks.flatMap(({ id, terms, aliases = [] }) =>
    Array.from(tally([...terms, ...aliases]), ([term, count]) => ({
      term,
      chunk: id,
      count,
      length: terms.length,
    })),
  );
  const byTerm = new Map<string, Posting[]>();
  for (const posting of postings) {
    const list = byTerm.get(posting.term);
    if (list) list.push(posting);
    else byTerm.set(posting.term, [posting]);
  }
  return Array.from(byTerm, ([term, list]) => ({ term, entries: pack(list) }));
}

function pack(postings: Posting[]): string {
  const bytes = Buffer.alloc(postings.length * ENTRY_BYTES);
  for (const [i, { chunk, count, length }] of postings.entries()) {
    bytes.writeDoubleLE(chunk, i * ENTRY_BYTES);
    bytes.writeUInt16LE(Math.min(count, MAX_UINT16), i * ENTRY_BYTES + 8);
    bytes.writeUInt16LE(Math.min(length, MAX_UINT16), i * ENTRY_BYTES + 10);
  }
  return bytes.toString('base64');
}

/** The same postings for a copy of their document, whose chunks' ids are greater by `shift`. */
export function shiftChunks({ term, entries }: PostingsRow, shift: number): PostingsRow {
  const bytes = Buffer.from(entries, 'base64');
  for (let at = 0; at < bytes.length; at += ENTRY_BYTES)
    bytes.writeDoubleLE(bytes.readDoubleLE(at) + shift, at);
  return { term, entries: bytes.toString('base64') };
}

export function postingCount(entries: Buffer): number {
  return entries.length / ENTRY_BYTES;
}

/** A common word has a posting for every chunk, so no object is made for each. */
export function forEachPosting(
  entries: Buffer,
  visit: (chunk: number, count: number, length: number) => void,
): void {
  for (let at = 0; at < entries.length; at += ENTRY_BYTES)
    visit(entries.readDoubleLE(at), entries.readUInt16LE(at + 8), entries.readUInt16LE(at + 10));
}

/** Marks a word of the heading that a chunk opens with. */
export function headingTerm(term: string): string {
  return `#${term}`;
}

/** The words of a model's descriptions are searched apart from the text, under a mark that no word has. */
export function describedTerm(term: string): string {
  return `~${term}`;
}
