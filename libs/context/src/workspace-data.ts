import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolyard/access';
import { DataIndex, withInferredJoins } from '@toolyard/agent';
import type { ProfiledSource } from '@toolyard/contracts';
import { profiledSources, type SourceReach } from '@toolyard/sources';
import { Database, statement, TermEntity } from '@toolyard/store';
import { uploadProfiles } from '@toolyard/tables';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';

/** In stored values, which take about 250 bytes each once indexed. */
const CACHE_SIZE = 400_000;
const VALUES_PER_COLUMN = 4;

const REVISION = statement(
  'SELECT revision FROM data_revisions WHERE workspace_id = $1',
  z.object({ revision: z.string() }),
);

export interface DataScope {
  actor: Pick<Actor, 'workspace_id' | 'attributes'>;
  /** Undefined for all. The uploads are always in scope. */
  sourceIds?: string[] | undefined;
}

const NO_DATA = new DataIndex([]);

/** The index of each workspace's tables and terms, kept until the workspace's revision changes. */
@Injectable()
export class WorkspaceData {
  private readonly cache = new LRUCache<string, { revision: string; index: Promise<DataIndex> }>({
    max: 1000,
    maxSize: CACHE_SIZE,
  });

  constructor(private readonly database: Database) {}

  async current(scope: DataScope): Promise<DataIndex> {
    return this.at(
      scope,
      (await this.database.first(REVISION, [scope.actor.workspace_id]))?.revision ?? null,
    );
  }

  /** For a caller that has read the revision with something else. It asks the database nothing while that holds. */
  async at(scope: DataScope, revision: string | null): Promise<DataIndex> {
    if (revision === null) return NO_DATA;
    const reach = reachOf(scope);
    const key = JSON.stringify(reach);
    const kept = this.cache.get(key);
    if (kept?.revision === revision) return kept.index;

    const entry = { revision, index: this.load(reach) };
    this.cache.set(key, entry, { size: 1 });
    try {
      const index = await entry.index;
      if (this.cache.peek(key) === entry) this.cache.set(key, { ...entry }, { size: sizeOf(index) });
      return index;
    } catch (error) {
      if (this.cache.peek(key) === entry) this.cache.delete(key);
      throw error;
    }
  }

  private async load(reach: SourceReach): Promise<DataIndex> {
    const { workspaceId } = reach;
    const [tables, sources, terms] = await Promise.all([
      uploadProfiles(this.database, workspaceId),
      profiledSources(this.database, reach),
      this.database.orm.getRepository(TermEntity).find({ where: { workspaceId }, order: { id: 'ASC' } }),
    ]);
    const uploads: ProfiledSource = {
      id: null,
      name: null,
      dialect: 'PostgreSQL',
      tables: withInferredJoins(tables),
    };
    return new DataIndex([uploads, ...sources], terms);
  }
}

function reachOf({ actor, sourceIds }: DataScope): SourceReach {
  const attributeNames = Object.keys(actor.attributes).filter((name) => actor.attributes[name]);
  return { workspaceId: actor.workspace_id, sourceIds, attributeNames: attributeNames.sort() };
}

/** At most half of the cache, so that the largest workspace still stays in it. */
function sizeOf({ tables, terms }: DataIndex): number {
  const columns = tables.flatMap(({ profile }) => profile.columns);
  const size = columns.reduce((sum, { values = [] }) => sum + VALUES_PER_COLUMN + values.length, 1);
  return Math.min(CACHE_SIZE / 2, size + VALUES_PER_COLUMN * terms.all.length);
}
