import { Injectable } from '@nestjs/common';
import { Database, type Statement, statement } from '@toolyard/store';
import { z } from 'zod';
import { IN_REACH, type Reach, reachValues, STANDS_BY } from './reach.js';

/** The documents that a search reads, as the `$1` to `$3` of `IN_SCOPE`. */
export type Scope = readonly [libraryIds: string[], newestDocument: number, skippedDocuments: string];

/** True of the rows of `postings`, `mentions` and `relations` in a scope. The sum keeps the plan off the index by document. */
export const IN_SCOPE =
  'library_id = ANY($1) AND document + 0 <= $2::bigint AND document NOT IN (SELECT unnest($3::bigint[]))';

const Row = z
  .object({
    documents: z.int(),
    unfinished: z.int(),
    terms: z.coerce.number(),
    /** JSON: the number, chunk count and stamp of each document in scope. */
    indexed: z.string(),
    libraries: z.array(z.string()),
    newest: z.coerce.number(),
    skipped: z.string(),
  })
  .transform(({ libraries, newest, skipped, ...counts }) => {
    const scope: Scope = [libraries, newest, skipped];
    return { ...counts, scope };
  });

/** Some libraries' documents at one moment. What is added later stays out of its scope. */
export type Snapshot = z.infer<typeof Row>;

// Of several copies of a file only one is searched, so that it counts once in the statistics and in the graph.
// Shared documents come first, so that they have the same places in every member's corpus.
function snapshotOf(libraries: string): Statement<Snapshot> {
  return statement(
    `SELECT count(*)::int AS documents, count(*) FILTER (WHERE status IN ('pending', 'processing'))::int AS unfinished,
       coalesce(sum(term_count) FILTER (WHERE searched), 0) AS terms,
       coalesce(json_agg(ARRAY[number, chunk_count, stamp] ORDER BY NOT shared, number) FILTER (WHERE searched), '[]')::text AS indexed,
       coalesce(array_agg(DISTINCT library_id) FILTER (WHERE searched), '{}') AS libraries,
       coalesce(max(number) FILTER (WHERE searched), 0) AS newest,
       coalesce(array_agg(number) FILTER (WHERE NOT searched), '{}')::text AS skipped
     FROM (
       SELECT number, library_id, shared, status, chunk_count, term_count, revision + enriched_chunks AS stamp,
         chunk_count > 0 AND NOT ${STANDS_BY} AND 1 = row_number() OVER (
           PARTITION BY coalesce(sha256, file_id::text), file_type, encoding
           ORDER BY ${STANDS_BY}, status = 'completed' DESC, chunk_count DESC, shared, number
         ) AS searched
       FROM documents WHERE library_id = ANY(${libraries})
     ) d`,
    Row,
  );
}

const WITHIN_REACH = snapshotOf(IN_REACH);
const OF_LIBRARY = snapshotOf('ARRAY[$1::uuid]');

@Injectable()
export class Snapshots {
  constructor(private readonly database: Database) {}

  within(reach: Reach): Promise<Snapshot> {
    return this.database.one(WITHIN_REACH, reachValues(reach));
  }

  ofLibrary(libraryId: string): Promise<Snapshot> {
    return this.database.one(OF_LIBRARY, [libraryId]);
  }
}
