import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { logger, messageOf, periodically, Settings } from '@toolyard/platform';
import { Sources } from '@toolyard/sources';
import { Database, statement } from '@toolyard/store';
import { z } from 'zod';

const POLL_MS = 10_000;
const AT_ONCE = 4;
const PROFILING_MS = 60_000;

/** Moving the time on is the claim. If this process dies meanwhile, the source just waits for its next turn. */
const CLAIM_DUE = statement(
  `UPDATE sources SET refresh_tried_at = now() WHERE id = ANY (ARRAY(
     SELECT id FROM sources WHERE refresh_tried_at < now() - $1 * interval '1 ms'
     ORDER BY refresh_tried_at LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED
   )) RETURNING id`,
  z.object({ id: z.string() }),
);

/** Reads each source's catalogue again every SOURCE_REFRESH_MS, in whichever sql-worker comes first. */
@Injectable()
export class SourceRefresher implements OnApplicationBootstrap, OnModuleDestroy {
  private running = 0;
  private stop: (() => void) | undefined;

  constructor(
    private readonly database: Database,
    private readonly sources: Sources,
    private readonly settings: Settings,
  ) {}

  onApplicationBootstrap(): void {
    const everyMs = this.settings.env.SOURCE_REFRESH_MS;
    this.stop = periodically('source refresh', Math.min(POLL_MS, everyMs), async () => {
      for (const { id } of await this.database.all(CLAIM_DUE, [everyMs, AT_ONCE - this.running]))
        void this.refresh(id);
    });
  }

  onModuleDestroy(): void {
    this.stop?.();
  }

  private async refresh(id: string): Promise<void> {
    this.running++;
    try {
      await this.sources.refresh(id, PROFILING_MS);
    } catch (error) {
      logger.warn({ source_id: id, cause: messageOf(error).split('\n')[0] }, 'could not refresh a source');
    } finally {
      this.running--;
    }
  }
}
