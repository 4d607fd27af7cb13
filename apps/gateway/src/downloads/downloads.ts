import { Injectable } from '@nestjs/common';
import { Allowance } from '@toolyard/platform';
import { FairShare } from '@toolyard/work';
import type { Response } from 'express';
import { whenOver } from '../http/disconnect.js';

/** A download holds a copy of its table or result, and a table's also a connection, for as long as its reader takes. */
const DOWNLOADS = 10;
const DOWNLOADS_PER_USER = 2;
/** A reader that has stopped would keep its place for ever. */
const STALL_MS = 60_000;
/** How a pipeline ends when its reader has gone. */
const HANG_UP_CODES = new Set(['ERR_STREAM_PREMATURE_CLOSE', 'ABORT_ERR']);

/** Writes a file to the response that `open` gives. */
type Write = (open: (filename: string) => Response) => Promise<void>;

/** Sends files, a few at a time. Further requests wait their turn. */
@Injectable()
export class Downloads {
  private readonly ofAll = new FairShare(DOWNLOADS);
  private readonly ofUser = new Allowance(DOWNLOADS_PER_USER);

  async send(userId: string, response: Response, write: Write): Promise<void> {
    const gone = whenOver(response);
    const download = async (): Promise<void> => {
      await this.ofAll.enter(userId, gone);
      await write((filename) => response.attachment(filename).setTimeout(STALL_MS)).finally(() =>
        this.ofAll.leave(userId),
      );
    };
    try {
      await this.ofUser.during(userId, download, gone);
    } catch (error) {
      const hungUp = error instanceof Error && 'code' in error && HANG_UP_CODES.has(String(error.code));
      if (!hungUp && error !== gone.reason) throw error;
    }
  }
}
