import { TransientError } from '@toolyard/platform';
import { afterEach, expect, test, vi } from 'vitest';
import { MemoryCap } from './memory-cap.js';
import { SearchCache } from './retrieval/search-cache.js';

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

test('past the cap parses end at once, and the cache and searches only if that was not enough', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] });
  const resident = vi.spyOn(process.memoryUsage, 'rss').mockReturnValue(100 * 2 ** 20);
  const settings: any = { env: { GRAPH_WORKER_MEMORY_MB: 200, SEARCH_CACHE_MB: 1 } };
  const cache = new SearchCache(settings);
  const cap = new MemoryCap(cache, settings);
  const { signal } = new AbortController();
  const endless = (job: 'parse' | 'search') =>
    cap
      .within(job, signal, (ended) => new Promise((_, reject) => ended.addEventListener('abort', reject)))
      .catch((error: unknown) => error);
  const search = (value: string) => cap.within('search', signal, () => cache.one('key', async () => value));
  await search('kept');
  const [parsing, searching] = [endless('parse'), endless('search')];

  resident.mockReturnValue(300 * 2 ** 20);
  vi.advanceTimersByTime(100);
  expect(await parsing).toBeInstanceOf(TransientError);
  expect(await search('read again')).toBe('kept');

  vi.advanceTimersByTime(2000);
  expect(await searching).toBeInstanceOf(TransientError);
  await expect(search('read again')).rejects.toThrow('200 MB of memory (GRAPH_WORKER_MEMORY_MB)');

  resident.mockReturnValue(100 * 2 ** 20);
  expect(await search('read again')).toBe('read again');
  cap.onApplicationShutdown();
});
