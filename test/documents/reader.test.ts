import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { DocumentReader } from '../../apps/graph-worker/src/ingestion/document-reader.js';
import { MemoryCap } from '../../apps/graph-worker/src/memory-cap.js';
import { SearchCache } from '../../apps/graph-worker/src/retrieval/search-cache.js';
import { Environment } from '../../libs/platform/src/settings/environment.js';

const LONG = Array.from({ length: 200_000 }, (_, i) => `Ines Varga counted ${i} desks.`).join('\n');

async function read(filename: string, bytes: Buffer, env: object) {
  const files: any = {
    async *read() {
      yield bytes;
    },
  };
  const settings: any = { env: Environment.parse(env) };
  const memory = new MemoryCap(new SearchCache(settings), settings);
  const reader = new DocumentReader(files, memory, settings);
  try {
    return await reader.read({ number: 1, filename, encoding: null } as any, new AbortController().signal);
  } finally {
    memory.onApplicationShutdown();
    await reader.onApplicationShutdown();
  }
}

test.each([
  [{ DOCUMENT_TIMEOUT_MS: 50 }, 'within 0.05 s'],
  [{ DOCUMENT_MEMORY_MB: 40 }, 'within 40 MB'],
])('a parse that passes %j is ended, with its cause', async (env, cause) => {
  expect(await read('long.txt', Buffer.from(LONG), env)).toEqual({ refusal: expect.stringContaining(cause) });
});

test('a parse whose buffers take the process past its cap is ended, though its heap is small', async () => {
  const spaces = deflateSync(Buffer.alloc(2 ** 24, ' ')).toString('latin1');
  const pdf = `%PDF-1.5
    1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
    2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
    3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 99 99] /Contents [${'4 0 R '.repeat(40)}] >> endobj
    4 0 obj << /Filter /FlateDecode /Length ${spaces.length} >> stream\n${spaces}\nendstream endobj
    trailer << /Root 1 0 R >>`;
  const GRAPH_WORKER_MEMORY_MB = Math.round(process.memoryUsage.rss() / 2 ** 20) + 250;
  await expect(read('spaces.pdf', Buffer.from(pdf, 'latin1'), { GRAPH_WORKER_MEMORY_MB })).rejects.toThrow(
    `more than its ${GRAPH_WORKER_MEMORY_MB} MB of memory`,
  );
});
