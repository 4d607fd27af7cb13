import { Injectable } from '@nestjs/common';
import { logger } from '@toolyard/platform';
import { Database, statement } from '@toolyard/store';
import { type Abandonment, Postponed, type WorkHandler, WorkRunner } from '@toolyard/work';
import { type DocumentClaim, DocumentStatus, said } from '../ingestion/document-status.js';
import { writeRows } from '../ingestion/index-writer.js';
import { DOCUMENT_SUBJECT, type StoredDocument } from '../ingestion/stored-document.js';
import { ENRICHMENT, INDEXED_FRACTION } from '../ingestion/work-kinds.js';
import { CHUNK_TEXTS } from './chunk-texts.js';
import { Enricher, type Progress } from './enricher.js';
import { modelRows } from './model-graph.js';

const WAIT_FOR_ORIGINAL_MS = 1000;

const EARLIER_READING = statement(
  "SELECT FROM documents WHERE file_id = $1 AND number < $2 AND status IN ('pending', 'processing') LIMIT 1",
);

/** Adds what models find to an indexed document. It resumes where it stopped, and no failure of theirs fails the document. */
@Injectable()
export class Enrichment implements WorkHandler<StoredDocument> {
  readonly kind = ENRICHMENT.kind;
  readonly subject = DOCUMENT_SUBJECT;

  constructor(
    private readonly database: Database,
    private readonly enricher: Enricher,
    private readonly status: DocumentStatus,
    runner: WorkRunner,
  ) {
    runner.register(this);
  }

  async run(claim: DocumentClaim): Promise<undefined> {
    const { number, file_id, chunk_count, enriched_chunks, missed_chunks } = claim.subject;
    // An attached document takes the replies that its original gets, rather than pay for them again.
    if (await this.database.first(EARLIER_READING, [file_id, number])) {
      throw new Postponed('Waiting for the same file in another library.', WAIT_FOR_ORIGINAL_MS);
    }
    const progress = await this.enricher.walk(claim, {
      from: { done: enriched_chunks, missed: missed_chunks },
      chunksAt: (position, count) => this.database.all(CHUNK_TEXTS, [number, position, count]),
      onStep: (replies, { done, missed }) => {
        const fraction = INDEXED_FRACTION + ((1 - INDEXED_FRACTION) * done) / (chunk_count + 1);
        return this.status.advance(
          claim,
          { enriched_chunks: done, missed_chunks: missed, fraction },
          (session) => writeRows(session, claim.subject, modelRows(replies)),
        );
      },
    });
    await this.complete(claim, progress);
  }

  async abandon(claim: DocumentClaim, why: Abandonment): Promise<void> {
    const { enriched_chunks: done, missed_chunks: missed } = claim.subject;
    await this.complete(claim, { done, missed, cause: why.message });
  }

  private async complete(claim: DocumentClaim, progress: Progress): Promise<void> {
    const { chunk_count, file_id, page_warning } = claim.subject;
    const { warning, ...models } = this.enricher.outcome(chunk_count, progress);
    await this.status.finish(claim, {
      ...models,
      status: 'completed',
      warning: said(page_warning, warning),
      fraction: 1,
      revised: true,
    });
    logger[warning ? 'warn' : 'info']({ file_id, ...progress }, 'document enriched');
  }
}
