import { Injectable } from '@nestjs/common';
import { type AnnotatedTable, ColumnProfiles, hasVisibleColumns, tablesOfSource } from '@toolyard/sources';
import { Database, statement } from '@toolyard/store';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';

const PROFILES = statement(
  'SELECT name, profile FROM source_tables WHERE source_id = $1 AND name = ANY($2)',
  z.object({ name: z.string(), profile: ColumnProfiles.nullable() }),
);
const CACHED_TABLES = 20_000;

export interface SourceCatalogue {
  /** All that a statement may read. */
  tables: AnnotatedTable[];
  withProfiles(tables: AnnotatedTable[]): Promise<AnnotatedTable[]>;
}

/** Keeps sources' tables in memory by revision, so hiding a column holds from the next call on. */
@Injectable()
export class SourceCatalogues {
  private readonly cache = new LRUCache<string, { revision: number; tables: AnnotatedTable[] }>({
    maxSize: CACHED_TABLES,
    sizeCalculation: ({ tables }) => tables.length + 1,
  });

  constructor(private readonly database: Database) {}

  async of({ id, revision }: { id: string; revision: number }): Promise<SourceCatalogue> {
    let cached = this.cache.get(id);
    if (cached?.revision !== revision) {
      cached = { revision, tables: (await tablesOfSource(this.database, id)).filter(hasVisibleColumns) };
      this.cache.set(id, cached);
    }
    return { tables: cached.tables, withProfiles: (tables) => this.withProfiles(id, tables) };
  }

  private async withProfiles(sourceId: string, tables: AnnotatedTable[]): Promise<AnnotatedTable[]> {
    const rows = await this.database.all(PROFILES, [
      sourceId,
      tables.map(({ definition }) => definition.name),
    ]);
    const profiles = new Map(rows.map(({ name, profile }) => [name, profile]));
    return tables.map((table) => ({ ...table, profile: profiles.get(table.definition.name) }));
  }
}
