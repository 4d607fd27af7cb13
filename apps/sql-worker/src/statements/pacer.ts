import { FairShare } from '@toolyard/work';
import type { CappedRows, ReceivedRows } from '../connections/capped-query.js';

/** Storing and sending a result takes about as long again as reading it, and falls into the pause. */
const PAUSE_PER_WORK = 3;
/** A smaller result is read within a few hundredths of a second, whatever it holds. */
const PACED_BYTES = 256 * 1024;

/**
 * Runs work that holds the event loop, one piece at a time and with a pause after each. A light request needs dozens
 * of turns of the loop, and without the pauses each of them would wait for a piece. Users take turns.
 */
export class Pacer {
  private readonly share = new FairShare(1);

  /** Keep the result's connection meanwhile, which bounds how many results wait in memory. */
  async read(userId: string, signal: AbortSignal, { bytes, read }: ReceivedRows): Promise<CappedRows> {
    return bytes > PACED_BYTES ? this.run(userId, signal, read) : read();
  }

  async run<Result>(userId: string, signal: AbortSignal, work: () => Result): Promise<Result> {
    await this.share.enter(userId, signal);
    const started = performance.now();
    try {
      return work();
    } finally {
      setTimeout(() => this.share.leave(userId), PAUSE_PER_WORK * (performance.now() - started));
    }
  }
}
