import { Injectable } from '@nestjs/common';
import type { ToolResult } from '@toolyard/contracts';
import { type FoundDocument, openOwnLibrary } from '@toolyard/documents';
import { Database, statement } from '@toolyard/store';

const HOLD_LIBRARIES = statement('SELECT FROM libraries WHERE id = ANY($1) ORDER BY id FOR KEY SHARE');
const HOLD_DOCUMENTS = statement('SELECT FROM documents WHERE number = ANY($1) FOR KEY SHARE');

// With the call's receipt, so that an attempt that was cancelled or overtaken replaces nothing.
const SAVE = statement(
  `WITH receipt AS MATERIALIZED (SELECT record_receipt($5, $6) AS recorded)
   INSERT INTO mindmaps (library_id, file_ids, document_names, content, branches, truncated, warning)
   SELECT id, $2, $3, $4, $7, $8, $9 FROM libraries, receipt WHERE id = ANY($1) AND recorded ORDER BY id
   ON CONFLICT (library_id) DO UPDATE SET
     file_ids = excluded.file_ids, document_names = excluded.document_names, content = excluded.content,
     branches = excluded.branches, truncated = excluded.truncated, warning = excluded.warning, updated_at = now()`,
);

const EXISTING = statement('SELECT FROM mindmaps WHERE library_id = ANY($1)');

/** Whose map it becomes. With neither, it is only the call's result. */
export interface Keepers {
  conversationId: string | null;
  libraryId: string | null;
}

interface FinishedMap {
  callId: string;
  documents: FoundDocument[];
  content: string;
  /** In a map of several documents, each one's part, which the database takes out when the document is deleted. */
  branches: { markdown: string; chinese: boolean }[];
  truncated: boolean;
  warning: string | null;
  result: ToolResult;
}

function idsOf({ conversationId, libraryId }: Keepers): string[] {
  return [conversationId, libraryId].filter((id) => id !== null);
}

@Injectable()
export class SavedMaps {
  constructor(private readonly database: Database) {}

  async exists(keepers: Keepers): Promise<boolean> {
    return (await this.database.all(EXISTING, [idsOf(keepers)])).length > 0;
  }

  /** Replaces the keepers' maps. False, with nothing saved, if one of its documents has been deleted. */
  save(keepers: Keepers, { callId, documents, result, ...map }: FinishedMap): Promise<boolean> {
    return this.database.transaction(async (session) => {
      if (keepers.conversationId) await openOwnLibrary(session, keepers.conversationId);
      // In the order in which a deletion takes its locks.
      await session.all(HOLD_LIBRARIES, [
        [...idsOf(keepers), ...new Set(documents.map(({ library_id }) => library_id))],
      ]);
      const held = await session.all(HOLD_DOCUMENTS, [documents.map(({ number }) => number)]);
      if (held.length < documents.length) return false;
      await session.all(SAVE, [
        idsOf(keepers),
        documents.map(({ file_id }) => file_id),
        documents.map(({ filename }) => filename),
        map.content,
        callId,
        JSON.stringify(result),
        JSON.stringify(map.branches),
        map.truncated,
        map.warning,
      ]);
      return true;
    });
  }
}
