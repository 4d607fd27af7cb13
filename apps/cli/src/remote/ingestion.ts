import { setTimeout as sleep } from 'node:timers/promises';
import type { Document, Toolyard } from '@toolyard/client';
import { patiently } from './patiently.js';
import { allPages } from './workspace.js';

const FIRST_RECHECK_MS = 1000;
const LONGEST_RECHECK_MS = 15_000;
const DELETED = {
  status: 'failed',
  replaces: null,
  error: 'It was deleted or replaced while it was being read.',
} as const;

export interface Holder {
  kind: 'conversation' | 'library';
  id: string;
}

interface Listener {
  onProgress: (document: Document, fraction: number) => void;
  onEnd: (document: Document) => void;
}

/** Follows documents until each has been read or has failed. */
export async function followIngestion(
  toolyard: Toolyard,
  { kind, id }: Holder,
  documents: Document[],
  { onProgress, onEnd }: Listener,
): Promise<void> {
  const [events, stored] =
    kind === 'library'
      ? [toolyard.libraries, toolyard.libraries.documents]
      : [toolyard.conversations, toolyard.documents];
  const waiting = new Set(documents.map(({ file_id }) => file_id));
  const finished = new AbortController();
  const { signal } = finished;
  const update = (document: Document, fraction?: number): void => {
    if (!waiting.has(document.file_id)) return;
    if (document.status === 'completed' || document.status === 'failed') {
      waiting.delete(document.file_id);
      onEnd(document);
      if (waiting.size === 0) finished.abort();
    } else if (fraction !== undefined) onProgress(document, fraction);
  };

  const listen = async (): Promise<void> => {
    for await (const event of events.watch(id, { signal })) {
      if (event.type === 'document_status') update(event.document, event.fraction);
    }
  };
  // These events are not replayed, so what ended before we subscribed shows only in the list.
  const recheck = async (): Promise<void> => {
    for (let pauseMs = FIRST_RECHECK_MS; ; pauseMs = Math.min(1.5 * pauseMs, LONGEST_RECHECK_MS)) {
      const all = await allPages((page) => patiently(() => stored.list(id, { ...page, signal })));
      const listed = new Map(all.map((document) => [document.file_id, document]));
      for (const document of documents) update(listed.get(document.file_id) ?? { ...document, ...DELETED });
      await sleep(pauseMs, undefined, { signal });
    }
  };

  if (waiting.size === 0) return;
  try {
    await Promise.all([listen(), recheck()]);
  } catch (error) {
    if (waiting.size > 0) throw error;
  } finally {
    finished.abort();
  }
}

export function causeOf({ error, replaces }: Document): string {
  return `${error ?? 'It could not be read.'}${replaces ? ' Its earlier version still answers.' : ''}`;
}
