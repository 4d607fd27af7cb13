import { Injectable } from '@nestjs/common';
import { Passage } from '@toolyard/contracts';
import { Database, IsoTime, statement } from '@toolyard/store';
import { z } from 'zod';
import { LIBRARY_COLUMNS } from './document-records.js';

/** Selects where the chunk `c` of the document `d` stands. */
export const SOURCE_COLUMNS = `d.file_id || ':' || c.position AS chunk_id, d.file_id, d.filename, c.page, ${LIBRARY_COLUMNS}`;

const StoredChunk = z.object({
  position: z.int(),
  page: z.int().nullable(),
  /** The headings above it, outermost first. */
  headings: z.array(z.string()),
  /** Without the headings. A line is a paragraph, a list item or a table row. */
  body: z.string(),
});
export type StoredChunk = z.infer<typeof StoredChunk>;

const OF_DOCUMENT = statement(
  'SELECT position, page, headings, body FROM chunks WHERE document = $1 ORDER BY position',
  StoredChunk,
);

// Copies that 0.1.0 stored have no hash, so a snapshot can't tell them apart.
const PASSAGES = statement(
  `SELECT ${SOURCE_COLUMNS}, d.created_at AS upload_time,
     array_to_string(c.headings, ' > ') AS section, rtrim(c.opening || c.body, E'\\n') AS content
   FROM (
     SELECT DISTINCT ON (d.file_size, c.position, c.digest) c.*, rank
     FROM unnest($1::bigint[]) WITH ORDINALITY wanted (id, rank)
     JOIN chunks c USING (id) JOIN documents d ON d.number = c.document
     ORDER BY d.file_size, c.position, c.digest, rank
   ) c JOIN documents d ON d.number = c.document ORDER BY rank`,
  Passage.extend({ upload_time: IsoTime }),
);

/** The text of documents. The caller has checked whose they are. */
@Injectable()
export class Chunks {
  constructor(private readonly database: Database) {}

  /** In reading order. */
  ofDocument(number: number): Promise<StoredChunk[]> {
    return this.database.all(OF_DOCUMENT, [number]);
  }

  /** In the order given, less those that have been deleted, and those of a second copy of a file. */
  passages(chunkIds: number[]): Promise<Passage[]> {
    return this.database.all(PASSAGES, [chunkIds]);
  }
}
