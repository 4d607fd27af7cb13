import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { logger, Settings, TransientError } from '@toolyard/platform';
import { SearchCache } from './retrieval/search-cache.js';

const CHECK_MS = 100;
/** For the memory of an ended thread to go back to the system. */
const GRACE_MS = 2000;

type Job = 'parse' | 'search';

/**
 * Ends work when the process holds more than its cap. A heap limit alone won't do: it leaves out buffers, such as a
 * PDF's inflated streams, and doesn't add up threads. Parses go first, since they take the most and no user waits on them.
 */
@Injectable()
export class MemoryCap implements OnApplicationShutdown {
  private readonly running = new Map<AbortController, Job>();
  private readonly timer = setInterval(() => this.check(), CHECK_MS).unref();
  private overSince?: number;

  constructor(
    private readonly cache: SearchCache,
    private readonly settings: Settings,
  ) {}

  /** A job that is ended or refused throws a `TransientError`, since the memory may have been another's. */
  async within<Result>(
    job: Job,
    signal: AbortSignal,
    run: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const ending = new AbortController();
    this.running.set(ending, job);
    try {
      this.check();
      ending.signal.throwIfAborted();
      return await run(AbortSignal.any([signal, ending.signal]));
    } catch (error) {
      ending.signal.throwIfAborted();
      throw error;
    } finally {
      this.running.delete(ending);
    }
  }

  onApplicationShutdown(): void {
    clearInterval(this.timer);
  }

  private check(): void {
    const capMb = this.settings.env.GRAPH_WORKER_MEMORY_MB;
    const residentMb = Math.round(process.memoryUsage.rss() / 2 ** 20);
    if (residentMb <= capMb) {
      this.overSince = undefined;
      return;
    }
    if (this.overSince === undefined) logger.warn({ resident_mb: residentMb }, 'memory cap passed');
    this.overSince ??= performance.now();
    const persists = performance.now() - this.overSince >= GRACE_MS;
    if (persists) this.cache.clear();
    for (const [ending, job] of this.running) {
      if (job === 'search' && !persists) continue;
      ending.abort(
        new TransientError(`The worker needed more than its ${capMb} MB of memory (GRAPH_WORKER_MEMORY_MB).`),
      );
    }
  }
}
