import { Injectable } from '@nestjs/common';
import type { Failure } from '@toolyard/contracts';
import { Signals } from '@toolyard/messaging';
import { ApiError, storable } from '@toolyard/platform';
import { Database, FileStore, statement } from '@toolyard/store';
import { EXPORT_WORK, exportChannel, type ExportOutcome } from '@toolyard/tables';
import {
  type Abandonment,
  type Claim,
  ClaimLost,
  FairShare,
  finishClaim,
  Postponed,
  type WorkHandler,
  WorkRunner,
} from '@toolyard/work';
import { EXPORT_SQL, Exporter, StoredExport } from './exporter.js';

/** Each holds its result in memory, and keeps a core busy. */
const AT_ONCE = 2;
const POSTPONE_MS = 250;

const SET_OUTCOME = statement('UPDATE exports SET outcome = $2 WHERE id = $1');

/** Runs the export of a query's whole result to its outcome, and tells the gateway that waits for it. */
@Injectable()
export class ExportWork implements WorkHandler<StoredExport> {
  readonly kind = EXPORT_WORK.kind;
  readonly subject = { sql: EXPORT_SQL, schema: StoredExport };
  private readonly share = new FairShare(AT_ONCE);

  constructor(
    runner: WorkRunner,
    private readonly exporter: Exporter,
    private readonly files: FileStore,
    private readonly database: Database,
    private readonly signals: Signals,
  ) {
    runner.register(this);
  }

  async run(claim: Claim<StoredExport>): Promise<Failure | undefined> {
    if (!this.share.tryEnter(claim.userId)) throw new Postponed('Waiting for other exports.', POSTPONE_MS);
    let fileId: string | undefined;
    try {
      fileId = await this.exporter.store(claim.subject, claim.signal);
      await this.end(claim, { file_id: fileId });
    } catch (error) {
      if (fileId && error instanceof ClaimLost) await this.files.delete([fileId]);
      if (!(error instanceof ApiError)) throw error;
      // A refusal is the user's to act on, so it doesn't fail the job in front of operators.
      await this.end(claim, {
        status: error.status,
        error: { code: error.code, message: storable(error.message) },
      });
    } finally {
      this.share.leave(claim.userId);
    }
    return undefined;
  }

  abandon(claim: Claim<StoredExport>, { code, message }: Abandonment): Promise<void> {
    return this.end(claim, {
      status: 503,
      error: { code, message: `The result was not exported. ${message}` },
    });
  }

  private async end(claim: Claim, outcome: ExportOutcome): Promise<void> {
    await this.database.transaction(async (transaction) => {
      await transaction.all(SET_OUTCOME, [claim.subjectId, JSON.stringify(outcome)]);
      await finishClaim(transaction, claim);
    });
    await this.signals.publish(exportChannel(claim.subjectId));
  }
}
