import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolyard/access';
import { type ImportedTables, ImportOptions, type ImportPlan } from '@toolyard/contracts';
import { ApiError, logger, messageOf, notFound } from '@toolyard/platform';
import { Database, FileStore, statement } from '@toolyard/store';
import { IMPORT_WORK, importChannel, ImportOutcome } from '@toolyard/tables';
import { Dispatcher } from '@toolyard/work';
import { z } from 'zod';
import { type UploadedFile, Uploads } from '../uploads/uploads.js';
import { AwaitedWork } from './awaited-work.js';

const INSERT = statement('INSERT INTO imports (file_id, filename, options) VALUES ($1, $2, $3)');
const OUTCOME = statement(
  'SELECT outcome FROM imports WHERE file_id = $1',
  z.object({ outcome: ImportOutcome.nullable() }),
);

/** Stores an upload, hands it to a sql-worker, and waits for the outcome. */
@Injectable()
export class TableImports {
  constructor(
    private readonly uploads: Uploads,
    private readonly files: FileStore,
    private readonly database: Database,
    private readonly dispatcher: Dispatcher,
    private readonly awaited: AwaitedWork,
  ) {}

  async run(
    actor: Actor,
    request: IncomingMessage,
    gone: AbortSignal,
  ): Promise<{ answer: ImportedTables | ImportPlan; isDryRun: boolean }> {
    const rules = { sizeLimit: 'MAX_TABLE_FILE_MB', files: 'one', fields: ImportOptions } as const;
    const {
      files: [file],
      fields,
    } = await this.uploads.receive(request, actor, rules);
    await this.submit(actor.user_id, file, fields);
    const work = {
      actor,
      permission: 'table.write',
      subjectId: file.id,
      queue: IMPORT_WORK.queue,
      channel: importChannel(file.id),
      read: () => this.outcome(file.id),
      undone: 'The file was not imported',
    } as const;
    const outcome = await this.awaited.outcome(work, gone).finally(() =>
      this.files.delete([file.id]).catch((error: unknown) => {
        logger.warn({ cause: messageOf(error) }, 'could not delete an imported file; it will expire');
      }),
    );
    if ('error' in outcome) throw new ApiError(outcome.status, outcome.error.code, outcome.error.message);
    return { answer: outcome, isDryRun: fields.dry_run === true };
  }

  private async submit(userId: string, file: UploadedFile, options: ImportOptions): Promise<void> {
    const work = await this.database.transaction(async (transaction) => {
      await transaction.all(INSERT, [file.id, file.filename, JSON.stringify(options)]);
      const subjects = [{ id: file.id }];
      return this.dispatcher.add(transaction, { ...IMPORT_WORK, userId, subjects });
    });
    await this.dispatcher.enqueue(work);
  }

  private async outcome(fileId: string): Promise<ImportOutcome | undefined> {
    const row = await this.database.first(OUTCOME, [fileId]);
    if (!row) throw notFound('workspace');
    return row.outcome ?? undefined;
  }
}
