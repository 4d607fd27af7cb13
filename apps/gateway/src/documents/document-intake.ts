import type { IncomingMessage } from 'node:http';
import { extname } from 'node:path';
import { Injectable } from '@nestjs/common';
import { type Attachment, IfExists } from '@toolyard/contracts';
import { ApiError, notFound, Settings } from '@toolyard/platform';
import { FileStore, statement } from '@toolyard/store';
import { validate } from 'uuid';
import { z } from 'zod';
import { type UploadedFile, Uploads } from '../uploads/uploads.js';
import { type AddedDocuments, LibraryWriter, type Target } from './library-writer.js';
import { NewDocument, type Rules } from './sort-files.js';

const HASH_TIMEOUT_MS = 120_000;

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
    .describe('What becomes of a file that is there under another name'),
  if_exists: IfExists,
});

// The lock keeps the bytes, should their last other document be deleted meanwhile.
const READABLE_FILES = statement(
  `SELECT d.* FROM (SELECT id, size FROM files WHERE workspace_id = $1 AND id = ANY($3) ORDER BY id FOR KEY SHARE) f,
   LATERAL (
     SELECT file_id, filename, file_type, file_size, encoding,
       coalesce(sha256, CASE WHEN size = file_size THEN file_sha256(file_id) END) AS sha256
     FROM documents LEFT JOIN conversations c ON c.id = library_id
     WHERE file_id = f.id AND (shared OR c.user_id = $2) LIMIT 1
   ) d ORDER BY array_position($3, f.id)`,
  NewDocument,
  HASH_TIMEOUT_MS,
);

function rulesFor({ shared }: Target, { if_exists, copies }: Partial<z.infer<typeof UploadFields>>): Rules {
  if (shared && if_exists === 'keep')
    throw new ApiError(
      400,
      'invalid_request',
      'if_exists: a library holds one document of each name. Rename the file to keep both.',
    );
  return { replaces: shared || if_exists === 'replace', skipsCopies: copies === 'skip' };
}

function toDocument({ id, filename, size, sha256 }: UploadedFile, encoding?: string): NewDocument {
  return {
    file_id: id,
    // macOS sends accents as separate characters, and the same name must be the same from anywhere.
    filename: filename.normalize(),
    file_type: extname(filename).slice(1).toLowerCase() || 'txt',
    file_size: size,
    encoding: encoding ?? null,
    sha256,
  };
}

/** Takes the files of a request: uploaded ones, or stored ones by their ids. */
@Injectable()
export class DocumentIntake {
  constructor(
    private readonly writer: LibraryWriter,
    private readonly uploads: Uploads,
    private readonly files: FileStore,
    private readonly settings: Settings,
  ) {}

  async upload(target: Target, request: IncomingMessage): Promise<AddedDocuments> {
    const { files, fields } = await this.uploads.receive(request, target.actor, {
      sizeLimit: 'MAX_DOCUMENT_MB',
      files: 'many',
      fields: UploadFields,
      keepsPaths: target.shared,
      isPrivate: !target.shared,
      onRefusal: target.shared ? (...refused) => this.recordRefusal(target, ...refused) : undefined,
    });
    const ids = files.map(({ id }) => id);
    try {
      return await this.writer.add(target, rulesFor(target, fields), async (session) => {
        await this.files.keep(session, ids);
        return files.map((file) => ({
          ...toDocument(file, fields.encoding),
          sha256: file.refusal ? null : file.sha256,
        }));
      });
    } catch (error) {
      // After any other fault the commit may have happened. If it has not, the files expire.
      if (!(error instanceof ApiError)) throw error;
      await this.files.delete(ids);
      if (target.shared && error.status === 413) await this.recordRefusal(target, files, error);
      throw error;
    }
  }

  /** The bytes and what models made of them are shared. A file that is there already stays as it is. */
  attach(target: Target, { file_ids: fileIds, if_exists }: Attachment): Promise<AddedDocuments> {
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
    const { workspace_id, user_id } = target.actor;
    return this.writer.add(target, rulesFor(target, { if_exists }), async (session) => {
      const found = await session.all(READABLE_FILES, [
        workspace_id,
        user_id,
        fileIds.filter((id) => validate(id)),
      ]);
      const unknown = fileIds.find((id) => !found.some(({ file_id }) => file_id === id.toLowerCase()));
      if (unknown !== undefined) throw notFound(`document: ${unknown}`);
      if (target.shared) await this.files.share(session, fileIds);
      // 0.1.0 stored names as they came.
      return found.map((document) => ({ ...document, filename: document.filename.normalize() }));
    });
  }

  /** Only the uploader hears of a refusal, and the other members must not take the old versions for current. */
  private recordRefusal(target: Target, files: UploadedFile[], refusal: ApiError): Promise<void> {
    return this.writer.addRefusedVersions(
      target,
      files.map((file) => ({ ...toDocument(file), error: (file.refusal ?? refusal).message })),
    );
  }
}
