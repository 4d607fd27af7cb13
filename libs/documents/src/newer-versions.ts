import { Injectable } from '@nestjs/common';
import { NewerVersion } from '@toolyard/contracts';
import { Database, statement } from '@toolyard/store';
import { z } from 'zod';
import { type Reach, STANDS_BY } from './reach.js';

const NAMED_AT_MOST = 10;

const Outdated = z.object({ file_id: z.string(), filename: z.string(), newer_version: NewerVersion });
export type Outdated = z.infer<typeof Outdated>;

const FIND = statement(
  `SELECT DISTINCT ON (used.file_id) used.file_id, filename,
     CASE WHEN status = 'failed' THEN 'failed' ELSE 'being_read' END AS newer_version
   FROM unnest($1::uuid[], $2::text[], $3::uuid[]) used (library_id, filename, file_id)
   JOIN documents newer USING (library_id, filename)
   WHERE ${STANDS_BY} AND newer.file_id <> used.file_id ORDER BY used.file_id, number DESC`,
  Outdated,
);

/** What has become of a newer version, as the end of a sentence about it. */
export const FATES: Record<NewerVersion, string> = {
  failed: 'could not be read',
  being_read: 'is being read',
};

/** What the model is told of the outdated documents that a result draws on. */
export function outdatedNote(outdated: Outdated[]): string {
  const notes = outdated
    .slice(0, NAMED_AT_MOST)
    .map(
      ({ filename, newer_version }) =>
        `A newer version of ${filename} ${FATES[newer_version]}, so what comes from it may be out of date: say so.`,
    );
  const more = outdated.length - notes.length;
  return [...notes, ...(more > 0 ? [`The same goes for ${more} more.`] : [])].join(' ');
}

/** Finds the documents that answer only because their replacement is not ready, or has failed. */
@Injectable()
export class NewerVersions {
  constructor(private readonly database: Database) {}

  /** A `library_id` of null is the conversation's own library. */
  outdatedAmong(
    used: { library_id: string | null; filename: string; file_id: string }[],
    { conversationId }: Reach,
  ): Promise<Outdated[]> {
    return this.database.all(FIND, [
      used.map(({ library_id }) => library_id ?? conversationId),
      used.map(({ filename }) => filename),
      used.map(({ file_id }) => file_id),
    ]);
  }
}
