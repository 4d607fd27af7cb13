import { Injectable } from '@nestjs/common';
import { type AnnotatedTable, hasVisibleColumns, tablesOfSource } from '@toolyard/sources';
import { Database } from '@toolyard/store';
import { LRUCache } from 'lru-cache';

const CACHED_TABLES = 20_000;

/** Keeps sources' tables in memory by revision, so hiding a column holds from the next call on. */
@Injectable()
export class SourceCatalogues {
  private readonly cache = new LRUCache<string, { revision: number; tables: AnnotatedTable[] }>({
    maxSize: CACHED_TABLES,
    sizeCalculation: ({ tables }) => tables.length + 1,
  });

  constructor(private readonly database: Database) {}

  async of({ id, revision }: { id: string; revision: number }): Promise<AnnotatedTable[]> {
    let cached = this.cache.get(id);
    if (cached?.revision !== revision) {
      cached = { revision, tables: (await tablesOfSource(this.database, id)).filter(hasVisibleColumns) };
      this.cache.set(id, cached);
    }
    return cached.tables;
  }
}
