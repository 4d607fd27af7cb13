import { deserialize, serialize } from 'node:v8';
import type { Exportable, ExportColumn, TextRow } from '@toolyard/tables';

/** Takes a result's rows as they come from the socket. */
export interface RowSink {
  open(columns: ExportColumn[]): void;
  add(row: TextRow): void;
}

const BATCH_CHARS = 64 * 1024;

/**
 * A result, held in memory until its statement has ended, so that a slow writer holds no connection or lock. Its rows
 * are packed, since as arrays of strings they would take up to ten times the room.
 */
export class WholeResult implements RowSink, Exportable {
  readonly name = 'result';
  columns: ExportColumn[] = [];
  rowCount = 0;
  private readonly packed: Buffer[] = [];
  private batch: TextRow[] = [];
  private batchChars = 0;
  private longestText = 0;

  open(columns: ExportColumn[]): void {
    this.columns = columns;
  }

  add(row: TextRow): void {
    this.rowCount++;
    this.batch.push(row);
    this.batchChars += 1 + row.length;
    for (const cell of row) {
      this.batchChars += cell?.length ?? 0;
      this.longestText = Math.max(this.longestText, cell?.length ?? 0);
    }
    if (this.batchChars < BATCH_CHARS) return;
    this.packed.push(serialize(this.batch));
    this.batch = [];
    this.batchChars = 0;
  }

  async hasTextOver(chars: number): Promise<boolean> {
    return this.longestText > chars;
  }

  /** Can be read once: each batch is let go as it is read. */
  *batches(): Generator<TextRow[]> {
    for (let packed; (packed = this.packed.shift());) yield deserialize(packed);
    yield this.batch;
  }
}
