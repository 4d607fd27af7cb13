import { Injectable } from '@nestjs/common';
import { Database, statement } from '@toolyard/store';
import { z } from 'zod';

const SAMPLES = statement(
  `SELECT file_id, (
     SELECT coalesce(string_agg(left(opening || body, 300), ' '), '') FROM chunks
     WHERE document = d.number AND position = ANY (ARRAY[0, chunk_count / 4, chunk_count / 2, chunk_count * 3 / 4])
   ) AS sample
   FROM documents d WHERE number = ANY($1)`,
  z.object({ file_id: z.string(), sample: z.string() }),
);

/** Chinese text often holds Latin names, so its characters are set against their words. */
function isChinese(text: string): boolean {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  return count(/\p{sc=Han}/gu) > count(/\p{sc=Latin}+|[\p{sc=Hiragana}\p{sc=Hangul}]/gu);
}

/** A map's own labels are in the language of its documents' text, whatever their files are named. */
@Injectable()
export class Languages {
  constructor(private readonly database: Database) {}

  /** Gives their files' ids. */
  async chineseAmong(documentNumbers: number[]): Promise<Set<string>> {
    const samples = await this.database.all(SAMPLES, [documentNumbers]);
    return new Set(samples.filter(({ sample }) => isChinese(sample)).map(({ file_id }) => file_id));
  }
}
