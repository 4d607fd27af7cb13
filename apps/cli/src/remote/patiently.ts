import { setTimeout as sleep } from 'node:timers/promises';
import { ToolyardError } from '@toolyard/client';

const WAIT_MS = 10_000;

/** For a command of thousands of requests, which has to wait out the limit of a minute. The client waits only briefly. */
export async function patiently<Reply>(request: () => Promise<Reply>): Promise<Reply> {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof ToolyardError) || error.code !== 'rate_limited') throw error;
      await sleep(WAIT_MS);
    }
  }
}
