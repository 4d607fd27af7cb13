import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolyard/access';
import { Library, type LibraryPatch, type NewLibrary } from '@toolyard/contracts';
import { lockLibrary } from '@toolyard/documents';
import { ApiError, notFound } from '@toolyard/platform';
import { Database, IsoTime, isUniqueViolation, newId, statement, throughDeadlocks } from '@toolyard/store';
import { Dispatcher } from '@toolyard/work';
import { z } from 'zod';
import { resource } from '../access/access.js';

/** Every search looks in each of them. */
const MAX_LIBRARIES = 200;
/** It cascades over the index of every document. */
const DELETE_TIMEOUT_MS = 600_000;

/** A conversation's own library has no name, and is reached only through its conversation. */
export const LIBRARY = resource(
  'library',
  'SELECT workspace_id FROM libraries WHERE id = $1 AND name IS NOT NULL',
);

const Row = Library.extend({ created_at: IsoTime });
const COLUMNS = 'id, name, description, document_counts(id) AS documents, created_at';
const OF_WORKSPACE = 'FROM libraries WHERE workspace_id = $1 AND name IS NOT NULL';

const CREATE = statement(
  `INSERT INTO libraries (workspace_id, id, name, description)
   SELECT $1, $2, $3, $4 WHERE (SELECT count(*) ${OF_WORKSPACE}) < ${MAX_LIBRARIES} RETURNING ${COLUMNS}`,
  Row,
);
const ALL = statement(`SELECT ${COLUMNS} ${OF_WORKSPACE} ORDER BY id`, Row);
const GET = statement(`SELECT ${COLUMNS} FROM libraries WHERE id = $1`, Row);
const UPDATE = statement(
  `UPDATE libraries SET name = coalesce($2, name), description = CASE WHEN $3 THEN $4 ELSE description END
   WHERE id = $1 RETURNING ${COLUMNS}`,
  Row,
);
const DOCUMENTS = statement(
  'SELECT id FROM documents WHERE library_id = $1',
  z.object({ id: z.string() }).transform(({ id }) => id),
);
const DELETE = statement('DELETE FROM libraries WHERE id = $1', z.unknown(), DELETE_TIMEOUT_MS);

function refuseTakenName(error: unknown): never {
  if (!isUniqueViolation(error)) throw error;
  throw new ApiError(409, 'library_exists', 'Another library has that name. Choose another.');
}

@Injectable()
export class Libraries {
  constructor(
    private readonly database: Database,
    private readonly dispatcher: Dispatcher,
  ) {}

  async create({ workspace_id }: Actor, { name, description }: NewLibrary): Promise<Library> {
    const library = await this.database
      .first(CREATE, [workspace_id, newId(), name.normalize(), description || null])
      .catch(refuseTakenName);
    if (library) return library;
    throw new ApiError(
      413,
      'too_many_libraries',
      `A workspace has at most ${MAX_LIBRARIES} libraries. Delete one first.`,
    );
  }

  all({ workspace_id }: Actor): Promise<Library[]> {
    return this.database.all(ALL, [workspace_id]);
  }

  async get(id: string): Promise<Library> {
    const library = await this.database.first(GET, [id]);
    if (!library) throw notFound('library');
    return library;
  }

  async update(id: string, { name, description }: LibraryPatch): Promise<Library> {
    const library = await this.database
      .first(UPDATE, [id, name?.normalize(), description !== undefined, description || null])
      .catch(refuseTakenName);
    if (!library) throw notFound('library');
    return library;
  }

  async delete(id: string): Promise<void> {
    const withdrawn = await throughDeadlocks(() =>
      this.database.transaction(async (session) => {
        await lockLibrary(session, id);
        const documents = await session.all(DOCUMENTS, [id]);
        await session.all(DELETE, [id]);
        return this.dispatcher.withdraw(session, documents);
      }),
    );
    await this.dispatcher.interrupt(withdrawn);
  }
}
