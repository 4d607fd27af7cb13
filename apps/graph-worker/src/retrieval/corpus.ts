import { createHash } from 'node:crypto';
import type { Scope } from '@toolyard/documents';
import { MAX_CHUNKS } from '../indexing/chunk-id.js';

/** The documents within a call's reach, at one moment. */
export interface Corpus {
  scope: Scope;
  documents: number;
  unfinished: number;
  chunks: number;
  terms: number;
  /** Names the documents in scope, and changes with every write to their index. Members who search the same ones share it. */
  version: string;
  slots: Slots;
}

interface IndexedDocument {
  number: number;
  chunks: number;
  /** Rises whenever a model adds to the document's index, or it is read again. */
  stamp: number;
}

/** Numbers a corpus's chunks from 0 in reading order, so that their scores fit a flat array. */
export class Slots {
  readonly length: number = 0;
  private readonly documents: (IndexedDocument & { start: number })[] = [];
  private readonly byNumber = new Map<number, IndexedDocument & { start: number }>();

  constructor(documents: IndexedDocument[]) {
    for (const { number, chunks, stamp } of documents) {
      const placed = { number, chunks, stamp, start: this.length };
      this.documents.push(placed);
      this.byNumber.set(number, placed);
      this.length += chunks;
    }
  }

  /** -1 for a chunk that was written after this moment. */
  slotOf(chunk: number): number {
    const document = this.byNumber.get(Math.floor(chunk / MAX_CHUNKS));
    const position = chunk % MAX_CHUNKS;
    return document && position < document.chunks ? document.start + position : -1;
  }

  chunkAt(slot: number): number {
    const { number = 0, start = 0 } = this.documents[this.documentAt(slot)] ?? {};
    return number * MAX_CHUNKS + slot - start;
  }

  /** Names what these slots hold, whatever happens to later documents. */
  versionOf(first: number, last: number): string {
    const documents = this.documents.slice(this.documentAt(first), this.documentAt(last) + 1);
    const held = documents.map(({ number, chunks, stamp }) => [number, chunks, stamp]);
    const digest = createHash('sha1').update(held.join()).digest('base64url');
    return [this.chunkAt(first), this.chunkAt(last), digest].join(':');
  }

  /** Their numbers. */
  documentNumbers(): number[] {
    return this.documents.map(({ number }) => number);
  }

  private documentAt(slot: number): number {
    let [low, high] = [0, this.documents.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.documents[middle]?.start ?? 0) <= slot) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
