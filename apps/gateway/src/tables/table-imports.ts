import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolyard/access';
import { type ImportedTables, ImportOptions, type ImportPlan } from '@toolyard/contracts';
import { Signals } from '@toolyard/messaging';
import { ApiError, logger, messageOf, notFound, Settings } from '@toolyard/platform';
import { Database, FileStore, isOutage, statement } from '@toolyard/store';
import { IMPORT_WORK, importChannel, ImportOutcome } from '@toolyard/tables';
import { Dispatcher } from '@toolyard/work';
import { z } from 'zod';
import { MemberWatch } from '../access/member-watch.js';
import { type UploadedFile, Uploads } from '../uploads/uploads.js';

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
    private readonly signals: Signals,
    private readonly watch: MemberWatch,
    private readonly settings: Settings,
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
    const lapse = new AbortController();
    const release = this.watch.hold(actor, 'table.write', (refusal) => lapse.abort(refusal));
    const waited = await this.wait(file.id, AbortSignal.any([gone, lapse.signal])).finally(release);
    const outcome = waited ?? (await this.cancel(file.id));
    await this.files.delete([file.id]).catch((error: unknown) => {
      logger.warn({ cause: messageOf(error) }, 'could not delete an imported file; it will expire');
    });

    if (!outcome) {
      lapse.signal.throwIfAborted();
      const advice = `Check that a worker is serving the queue ${IMPORT_WORK.queue}.`;
      throw new ApiError(
        503,
        'deadline_exceeded',
        `The file was not imported within WORK_DEADLINE_MS. ${advice}`,
      );
    }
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

  /** Waits out an outage too: the import goes on after it, and a caller told to retry would append twice. */
  private async wait(fileId: string, gone: AbortSignal): Promise<ImportOutcome | undefined> {
    const overdue = new AbortController();
    const timer = setTimeout(() => overdue.abort(), this.settings.env.WORK_DEADLINE_MS);
    const check = (): Promise<ImportOutcome | undefined> =>
      this.outcome(fileId).catch((error: unknown) => {
        if (!isOutage(error)) throw error;
        return undefined;
      });
    try {
      const signal = AbortSignal.any([gone, overdue.signal]);
      return await this.signals.until({ channel: importChannel(fileId), check, signal });
    } finally {
      clearTimeout(timer);
    }
  }

  /** Gives the outcome if the import was quicker. */
  private async cancel(fileId: string): Promise<ImportOutcome | undefined> {
    await this.dispatcher.interrupt(await this.dispatcher.withdraw(this.database, [fileId]));
    return this.outcome(fileId);
  }

  private async outcome(fileId: string): Promise<ImportOutcome | undefined> {
    const row = await this.database.first(OUTCOME, [fileId]);
    if (!row) throw notFound('workspace');
    return row.outcome ?? undefined;
  }
}
