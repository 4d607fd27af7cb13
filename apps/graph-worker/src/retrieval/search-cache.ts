import { deserialize, serialize } from 'node:v8';
import { Injectable } from '@nestjs/common';
import { Settings } from '@toolyard/platform';
import { LRUCache } from 'lru-cache';

/** What the heap spends on an entry besides its key and bytes. */
const ENTRY_BYTES = 512;

/**
 * Small parts of indexes, shared by all searches. Values are held as bytes, so their size is known and not
 * estimated. Nothing depends on staying here: what doesn't fit is read again. A key names the version of its index.
 */
@Injectable()
export class SearchCache {
  private readonly entries: LRUCache<string, Uint8Array>;
  private readonly loading = new Map<string, Promise<unknown>>();

  constructor(settings: Settings) {
    this.entries = new LRUCache({
      maxSize: settings.env.SEARCH_CACHE_MB * 2 ** 20,
      sizeCalculation: (bytes, key) => bytes.length + 2 * key.length + ENTRY_BYTES,
    });
  }

  /** Searches that come together share a load. */
  async one<Value>(key: string, load: () => Promise<Value>): Promise<Value> {
    const held = this.entries.get(key);
    if (held) return deserialize(held) as Value;
    const shared = this.loading.get(key);
    if (shared) return shared as Promise<Value>;
    const loading = load().finally(() => this.loading.delete(key));
    this.loading.set(key, loading);
    const value = await loading;
    this.keep(key, value);
    return value;
  }

  /** Loads those that are missing in one call, and remembers which of them don't exist. */
  async many<Key extends string | number, Value>(
    scope: string,
    keys: Key[],
    load: (missing: Key[]) => Promise<[Key, Value][]>,
  ): Promise<Map<Key, Value>> {
    const values = new Map<Key, Value | undefined>();
    const missing: Key[] = [];
    for (const key of new Set(keys)) {
      const held = this.entries.get(`${scope}:${key}`);
      values.set(key, held && (deserialize(held) as Value | undefined));
      if (!held) missing.push(key);
    }
    for (const [key, value] of missing.length > 0 ? await load(missing) : []) values.set(key, value);
    for (const key of missing) this.keep(`${scope}:${key}`, values.get(key));
    return new Map([...values].filter((entry): entry is [Key, Value] => entry[1] !== undefined));
  }

  clear(): void {
    if (this.entries.size > 0) this.entries.clear();
  }

  /** A copy, because the serializer's own buffer has room to spare. */
  private keep(key: string, value: unknown): void {
    this.entries.set(key, new Uint8Array(serialize(value)));
  }
}
