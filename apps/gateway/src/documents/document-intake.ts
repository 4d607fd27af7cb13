import type { IncomingMessage } from 'node:http';
import { extname } from 'node:path';
import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolyard/access';
import { Document } from '@toolyard/contracts';
import { DOCUMENT_COLUMNS, DocumentRow, INGESTION } from '@toolyard/documents';
import { ApiError, notFound, Settings } from '@toolyard/platform';
import { Database, FileStore, requireId, type Session, statement } from '@toolyard/store';
import { ConversationFeed } from '@toolyard/turns';
import { Dispatcher } from '@toolyard/work';
import { validate } from 'uuid';
import { z } from 'zod';
import { Uploads } from '../uploads/uploads.js';
import { findCopies, NewDocument } from './copies.js';

const DELETE_TIMEOUT_MS = 120_000;

export const UploadFields = z.object({
  encoding: z
    .string()
    .trim()
    .regex(/^[\w:.-]{1,40}$/, 'expected a name such as gb18030')
    .optional()
    .describe('Of the text and Markdown files, if it is not UTF-8'),
  copies: z
    .enum(['keep', 'skip'])
    .default('keep')
    .describe('What becomes of a file that the conversation has under another name'),
});

export const AddedDocuments = z.object({
  items: z.array(Document),
  duplicates: z
    .array(Document.shape.file_id)
    .describe('The items that stand for a file which was not added again'),
});
export type AddedDocuments = z.infer<typeof AddedDocuments>;

// Uploads to one conversation take turns, so that together they cannot pass its limit.
const LOCK_CONVERSATION = statement('UPDATE conversations SET active_at = now() WHERE id = $1 RETURNING id');
const COUNT = statement(
  'SELECT count(*)::int FROM documents WHERE conversation_id = $1',
  z.object({ count: z.int() }),
);

// The lock keeps the bytes, should their last other document be deleted meanwhile.
const OWN_FILES = statement(
  `SELECT d.* FROM (SELECT id FROM files WHERE workspace_id = $1 AND id = ANY($3) ORDER BY id FOR KEY SHARE) f,
   LATERAL (SELECT file_id, filename, file_type, file_size, encoding FROM documents
     JOIN conversations c ON c.id = conversation_id WHERE file_id = f.id AND c.user_id = $2 LIMIT 1) d
   ORDER BY array_position($3, f.id)`,
  NewDocument,
);

const ADD = statement(
  `INSERT INTO documents (conversation_id, file_id, filename, file_type, file_size, encoding)
   SELECT $1, file_id, filename, file_type, file_size, encoding FROM json_populate_recordset(NULL::documents, $2)
   ON CONFLICT (file_id, conversation_id) DO NOTHING RETURNING id, filename AS name`,
  z.object({ id: z.string(), name: z.string() }),
);
const LISTED = statement(
  `SELECT ${DOCUMENT_COLUMNS} FROM documents WHERE conversation_id = $1 AND file_id = ANY($2)`,
  DocumentRow,
);
const DROP_UNUSED = statement(
  'DELETE FROM files WHERE id = ANY($1) AND NOT EXISTS (SELECT FROM documents WHERE file_id = files.id)',
);
const WITHHOLD_QUOTES = statement(
  `UPDATE tool_calls SET source_deleted_at = clock_timestamp()
   WHERE conversation_id = $1 AND file_ids && $2::uuid[] AND source_deleted_at IS NULL`,
);
const DELETE = statement(
  'DELETE FROM documents WHERE conversation_id = $1 AND file_id = ANY($2) RETURNING id',
  z.object({ id: z.string() }),
  DELETE_TIMEOUT_MS,
);

interface Target {
  actor: Actor;
  conversationId: string;
}

/** Adds documents to a conversation, with the work of reading them, and removes them. */
@Injectable()
export class DocumentIntake {
  constructor(
    private readonly database: Database,
    private readonly uploads: Uploads,
    private readonly files: FileStore,
    private readonly dispatcher: Dispatcher,
    private readonly feed: ConversationFeed,
    private readonly settings: Settings,
  ) {}

  async upload(target: Target, request: IncomingMessage): Promise<AddedDocuments> {
    const rules = { sizeLimit: 'MAX_DOCUMENT_MB', files: 'many', fields: UploadFields } as const;
    const { files, fields } = await this.uploads.receive(request, target.actor, rules);
    const ids = files.map(({ id }) => id);
    try {
      return await this.add(target, fields.copies, async (session) => {
        await this.files.keep(session, ids);
        return files.map(({ id, filename, size }) => ({
          file_id: id,
          filename,
          file_type: extname(filename).slice(1).toLowerCase() || 'txt',
          file_size: size,
          encoding: fields.encoding ?? null,
        }));
      });
    } catch (error) {
      // After any other fault the commit may have happened. If it has not, the files expire.
      if (error instanceof ApiError) await this.files.delete(ids);
      throw error;
    }
  }

  /** The bytes and what models made of them are shared. A file that is there already stays as it is. */
  attach(target: Target, fileIds: string[] | undefined): Promise<AddedDocuments> {
    const { MAX_FILES_PER_REQUEST } = this.settings.env;
    if (!fileIds) {
      throw new ApiError(400, 'invalid_request', 'Send files as multipart/form-data, or JSON with file_ids.');
    }
    if (fileIds.length > MAX_FILES_PER_REQUEST) {
      throw new ApiError(
        413,
        'too_many_files',
        `A request takes at most ${MAX_FILES_PER_REQUEST} files (MAX_FILES_PER_REQUEST).`,
      );
    }
    return this.add(target, 'keep', async (session) => {
      const found = await session.all(OWN_FILES, [
        target.actor.workspace_id,
        target.actor.user_id,
        fileIds.filter((id) => validate(id)),
      ]);
      const unknown = fileIds.find((id) => !found.some(({ file_id }) => file_id === id.toLowerCase()));
      if (unknown !== undefined) throw notFound(`document: ${unknown}`);
      return found;
    });
  }

  async remove(conversationId: string, fileId: string): Promise<void> {
    const withdrawn = await this.database.transaction(async (session) => {
      await session.all(LOCK_CONVERSATION, [conversationId]);
      return this.delete(session, conversationId, [requireId(fileId, 'document')]);
    });
    await this.dispatcher.interrupt(withdrawn);
  }

  private async delete(
    session: Session,
    conversationId: string,
    fileIds: string[],
  ): ReturnType<Dispatcher['withdraw']> {
    const documents = await session.all(DELETE, [conversationId, fileIds]);
    if (documents.length === 0) throw notFound('document');
    await session.all(WITHHOLD_QUOTES, [conversationId, fileIds]);
    return this.dispatcher.withdraw(
      session,
      documents.map(({ id }) => id),
    );
  }

  private async add(
    { actor, conversationId }: Target,
    copies: 'keep' | 'skip',
    gather: (session: Session) => Promise<NewDocument[]>,
  ): Promise<AddedDocuments> {
    const { MAX_DOCUMENTS } = this.settings.env;
    const { documents, duplicates, work, withdrawn } = await this.database.transaction(async (session) => {
      if (!(await session.first(LOCK_CONVERSATION, [conversationId]))) throw notFound('conversation');
      const given = await gather(session);
      const { originals, replaced } = await findCopies(session, conversationId, given, copies === 'skip');
      if (originals.size > 0) await session.all(DROP_UNUSED, [[...originals.keys()]]);
      const withdrawn =
        replaced.length > 0 ? await this.delete(session, conversationId, replaced) : undefined;
      const fresh = given.filter(({ file_id }) => !originals.has(file_id));
      const subjects = await session.all(ADD, [conversationId, JSON.stringify(fresh)]);
      if ((await session.one(COUNT, [conversationId])).count > MAX_DOCUMENTS) {
        throw new ApiError(
          413,
          'too_many_documents',
          `A conversation holds at most ${MAX_DOCUMENTS} documents (MAX_DOCUMENTS).`,
        );
      }
      const ids = given.map(({ file_id }) => originals.get(file_id) ?? file_id);
      const listed = await session.all(LISTED, [conversationId, ids]);
      return {
        documents: ids.flatMap((id) => listed.filter(({ file_id }) => file_id === id)),
        duplicates: [...new Set(originals.values())],
        withdrawn,
        work: await this.dispatcher.add(session, { ...INGESTION, userId: actor.user_id, subjects }),
      };
    });
    if (withdrawn) await this.dispatcher.interrupt(withdrawn);
    const pending = documents.filter(({ status }) => status === 'pending');
    await Promise.all(
      pending.map((document) =>
        this.feed.announceDocument({
          type: 'document_status',
          conversation_id: conversationId,
          document,
          fraction: 0,
        }),
      ),
    );
    await this.dispatcher.enqueue(work);
    return { items: documents, duplicates };
  }
}
