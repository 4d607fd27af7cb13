import { Injectable } from '@nestjs/common';
import {
  Document,
  type DocumentQuery,
  type DocumentStatusEvent,
  InLibrary,
  type Page,
} from '@toolyard/contracts';
import { Database, IsoTime, numericCursor, statement } from '@toolyard/store';
import { z } from 'zod';
import { IN_REACH, type Reach, reachValues, STANDS_BY } from './reach.js';

export const INGESTION = { kind: 'ingestion', queue: 'ingestion' };

/** Selects a `DocumentRow` from `documents`. */
export const DOCUMENT_COLUMNS = `file_id, filename, file_type, file_size, sha256, created_at AS upload_time, status, error,
  warning, page_count, ocr_pages, ocr_pages_done, replaces`;
export const DocumentRow = Document.extend({ file_size: z.coerce.number(), upload_time: IsoTime });

/** Selects an `InLibrary` for the document `d`. */
export const LIBRARY_COLUMNS = `CASE WHEN d.shared THEN d.library_id END AS library_id,
  CASE WHEN d.shared THEN (SELECT name FROM libraries WHERE id = d.library_id) END AS library`;

const named = (text: string): string => `strpos(lower(filename), lower(${text})) > 0`;

const PAGE = statement(
  `SELECT number, ${DOCUMENT_COLUMNS} FROM documents
   WHERE library_id = $1 AND number > $2 AND ${named('$4')} AND status = coalesce($5, status) ORDER BY number LIMIT $3`,
  DocumentRow.extend({ number: z.string() }).transform(({ number, ...document }) => ({ number, document })),
);

const FoundRow = DocumentRow.extend({
  ...InLibrary.shape,
  number: z.coerce.number(),
  /** Its whole text is stored. It may be `processing` still, while models add to its graph. */
  indexed: z.boolean(),
  stands_by: z.boolean(),
  total: z.int(),
});
export type FoundDocument = Omit<z.infer<typeof FoundRow>, 'total'>;

const FIND = statement(
  `SELECT number, ${DOCUMENT_COLUMNS}, ${LIBRARY_COLUMNS}, revision > 0 AND chunk_count > 0 AS indexed,
     ${STANDS_BY} AS stands_by, total
   FROM (
     SELECT *, count(*) OVER ()::int AS total FROM documents
     WHERE library_id = ANY($1) AND ${named('$2')} AND ($3::text[] IS NULL OR file_id::text = ANY($3))
     ORDER BY shared, number OFFSET $4 LIMIT $5
   ) d ORDER BY shared, number`,
  FoundRow,
);

const LibrarySummary = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string().nullable(),
  document_count: z.int(),
});
export type LibrarySummary = z.infer<typeof LibrarySummary>;

const LIBRARIES = statement(
  `SELECT id, name, description, (SELECT count(*)::int FROM documents WHERE library_id = l.id) AS document_count
   FROM libraries l WHERE id = ANY(${IN_REACH}) AND name IS NOT NULL ORDER BY id`,
  LibrarySummary,
);

interface Filter {
  /** Part of a name. */
  search?: string;
  fileIds?: string[];
  offset?: number;
  limit?: number;
}

/** Lists documents in the order of their upload. The caller has checked whose libraries they are. */
@Injectable()
export class DocumentRecords {
  constructor(private readonly database: Database) {}

  /** The workspace's libraries that are within reach, oldest first. */
  libraries(reach: Reach): Promise<LibrarySummary[]> {
    return this.database.all(LIBRARIES, reachValues(reach));
  }

  /** A conversation's own come first. `total` counts the matches on all pages, unless this one is past the end. */
  async find(
    libraryIds: string[],
    { search = '', fileIds, offset = 0, limit }: Filter = {},
  ): Promise<{ documents: FoundDocument[]; total: number }> {
    const rows = await this.database.all(FIND, [libraryIds, search.normalize(), fileIds, offset, limit]);
    return { documents: rows.map(({ total: _total, ...document }) => document), total: rows[0]?.total ?? 0 };
  }

  async page(
    libraryId: string,
    { limit, cursor, search = '', status }: DocumentQuery,
  ): Promise<Page<Document>> {
    const after = numericCursor(cursor) ?? 0;
    const rows = await this.database.all(PAGE, [libraryId, after, limit + 1, search.normalize(), status]);
    return {
      items: rows.slice(0, limit).map(({ document }) => document),
      next_cursor: rows.length > limit ? (rows[limit - 1]?.number ?? null) : null,
    };
  }
}

/** What holds a document: one of a workspace's libraries, or a conversation's own. */
export interface Holder {
  library_id: string;
  shared: boolean;
}

export function statusEvent(
  { library_id, shared }: Holder,
  document: Document,
  fraction: number,
): DocumentStatusEvent {
  const place = shared ? { library_id } : { conversation_id: library_id };
  return { type: 'document_status', ...place, document, fraction };
}
