import { Injectable } from '@nestjs/common';
import type { Passage } from '@toolyard/contracts';
import { IN_REACH, type Reach, reachValues, STANDS_BY } from '@toolyard/documents';
import { shorten } from '@toolyard/documents/text';
import { Database, statement } from '@toolyard/store';
import { z } from 'zod';
import { Scan } from './scan.js';

const NAMED_DOCUMENTS = 5;
const WARNING_CHARACTERS = 300;
const NAMED_DOUBTS = 12;

const WARNINGS = statement(
  `SELECT filename, page_warning, count(*) OVER ()::int AS total FROM documents
   WHERE library_id = ANY(${IN_REACH}) AND page_warning IS NOT NULL AND NOT ${STANDS_BY}
   ORDER BY file_id = ANY($4) DESC, shared, number LIMIT ${NAMED_DOCUMENTS}`,
  z.object({ filename: z.string(), page_warning: z.string(), total: z.int() }),
);
const SCANNED = statement(
  `SELECT file_id, page, outcome, doubts FROM unnest($1::uuid[], $2::int[]) wanted (file_id, page)
   JOIN scanned_pages USING (file_id, page) WHERE outcome <> 'unread'`,
  z.object({ file_id: z.string(), page: z.int(), outcome: Scan.shape.outcome, doubts: z.array(z.string()) }),
);

/** What a search tells the model of pages that are missing or in doubt. */
@Injectable()
export class ReadingNotes {
  constructor(private readonly database: Database) {}

  /** Also of documents with no passage among those found, since the answer may stand on the page that is missing. */
  async ofDocuments(reach: Reach, found: Passage[]): Promise<string> {
    const rows = await this.database.all(WARNINGS, [
      ...reachValues(reach),
      found.map(({ file_id }) => file_id),
    ]);
    const notes = rows.map(
      ({ filename, page_warning }) => `${filename}: ${shorten(page_warning, WARNING_CHARACTERS)}`,
    );
    const more = (rows[0]?.total ?? 0) - rows.length;
    return [...notes, ...(more > 0 ? [`list_documents has warnings for ${more} more.`] : [])].join(' ');
  }

  /** By `chunk_id`, for the passages that OCR may have misread. */
  async ofPassages(passages: Passage[]): Promise<Map<string, string>> {
    const paged = passages.filter(({ page }) => page !== null);
    if (paged.length === 0) return new Map();
    const scans = await this.database.all(SCANNED, [
      paged.map(({ file_id }) => file_id),
      paged.map(({ page }) => page),
    ]);
    return new Map(
      paged.flatMap(({ chunk_id, file_id, page, content }): [string, string][] => {
        const scan = scans.find((row) => row.file_id === file_id && row.page === page);
        const note = scan && noteOn(content, scan);
        return note ? [[chunk_id, note]] : [];
      }),
    );
  }
}

/** No confidence rules out a look-alike in Chinese, so there even a clear page has a note. */
export function noteOn(content: string, { outcome, doubts }: Omit<Scan, 'layout'>): string | undefined {
  if (outcome === 'read') {
    return /\p{sc=Han}/u.test(content)
      ? 'read by OCR, which can take a rare Chinese character for a look-alike: say so if you give a name from it'
      : undefined;
  }
  const named = doubts
    .filter((doubt) => content.includes(doubt))
    .sort((a, b) => Number(/\d/.test(b)) - Number(/\d/.test(a)))
    .slice(0, NAMED_DOUBTS);
  const which = named.length > 0 ? `, above all ${named.join(' and ')}` : '';
  return `a scan that was hard to read: say that its figures and names may be misread${which}`;
}
