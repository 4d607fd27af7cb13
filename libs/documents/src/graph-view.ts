import { Injectable } from '@nestjs/common';
import { Entity, type Graph, type GraphQuery, Relationship } from '@toolyard/contracts';
import { Database, statement } from '@toolyard/store';
import { z } from 'zod';
import { Chunks, SOURCE_COLUMNS } from './chunks.js';
import { IN_SCOPE, type Scope, Snapshots } from './snapshots.js';
import { keyOf } from './text/terms.js';

const MAX_SOURCES = 5;
const MAX_PASSAGES = 20;
/** Bounds the work for a name that is on every page. */
const MAX_NEIGHBOURHOOD_CHUNKS = 500;
const RELATIONSHIPS_PER_ENTITY = 3;

const NOTHING: Graph = { entities: [], relationships: [], chunks: [] };

/** A relationship has no direction: its ends are entity keys, in sorted order. */
const Edge = z.object({ source: z.string(), target: z.string() });
export type Edge = z.infer<typeof Edge>;

const Key = z.object({ key: z.string() }).transform(({ key }) => key);
const ChunkId = z.object({ chunk: z.coerce.number() }).transform(({ chunk }) => chunk);

/** The keys of some entities, and some edges. The ends of the edges need not be listed. */
export interface Selection {
  keys: string[];
  edges: Edge[];
}

const sourcesOf = (chunkIds: string): string => `(
  SELECT coalesce(json_agg(place), '[]') FROM (
    SELECT ${SOURCE_COLUMNS} FROM unnest(${chunkIds}[:${MAX_SOURCES}]) WITH ORDINALITY wanted (id, rank)
    JOIN chunks c USING (id) JOIN documents d ON d.number = c.document ORDER BY rank
  ) place)`;

const ENTITIES = statement(
  `SELECT key, best.name AS entity_name, seen.types[1] AS entity_type, best.description,
     cardinality(seen.chunks) AS mentions, ${sourcesOf('seen.chunks')} AS sources
   FROM unnest($4::text[]) WITH ORDINALITY keys (key, rank),
   LATERAL (
     SELECT array_agg(chunk ORDER BY type IS NULL, authority DESC, chunk) AS chunks,
       array_agg(type ORDER BY type IN ('name', 'topic'), authority DESC, chunk) FILTER (WHERE type IS NOT NULL) AS types
     FROM mentions WHERE ${IN_SCOPE} AND key = keys.key
   ) seen,
   LATERAL (SELECT name, description FROM mentions WHERE chunk = seen.chunks[1] AND key = keys.key LIMIT 1) best
   WHERE seen.types IS NOT NULL ORDER BY rank`,
  Entity.extend({ key: z.string() }),
);

const RELATIONSHIPS = statement(
  `SELECT source AS src_id, target AS tgt_id, descriptions[1] AS description, keywords[1],
     cardinality(stated.chunks) AS weight, ${sourcesOf('stated.chunks')} AS sources
   FROM unnest($4::text[], $5::text[]) WITH ORDINALITY edges (source, target, rank),
   LATERAL (
     SELECT array_agg(chunk) AS chunks, array_agg(description) AS descriptions, array_agg(keywords) AS keywords
     FROM (
       SELECT chunk, description, keywords FROM relations
       WHERE ${IN_SCOPE} AND source = edges.source AND target = edges.target ORDER BY authority DESC, chunk
     ) best_first
   ) stated
   WHERE stated.chunks IS NOT NULL ORDER BY rank`,
  Relationship,
);

const NEIGHBOURS = statement(
  `SELECT source, target FROM unnest($4::text[]) keys (key),
   LATERAL (
     SELECT chunk FROM mentions WHERE ${IN_SCOPE} AND key = keys.key ORDER BY chunk LIMIT ${MAX_NEIGHBOURHOOD_CHUNKS}
   ) seen,
   LATERAL (SELECT source, target, authority FROM relations WHERE chunk = seen.chunk AND key IN (source, target) OFFSET 0) related
   GROUP BY source, target ORDER BY count(*) DESC, max(authority) DESC, min(chunk), source, target LIMIT $5`,
  Edge,
);

const AMONG = statement(
  `SELECT source, target FROM relations
   WHERE ${IN_SCOPE} AND source = ANY($4) AND target IN (SELECT unnest($4::text[]))
   GROUP BY source, target ORDER BY count(*) DESC, max(authority) DESC, min(chunk), source, target LIMIT $5`,
  Edge,
);

const MOST_MENTIONED = statement(
  `SELECT key FROM mentions WHERE ${IN_SCOPE} AND type IS NOT NULL AND strpos(key, $4) > 0
   GROUP BY key ORDER BY key = $4 DESC, count(*) DESC, bool_and(type = 'topic'), min(chunk), key LIMIT $5`,
  Key,
);

// In both, the passage that gave the description comes first.
const MENTIONING = statement(
  `SELECT chunk FROM mentions WHERE ${IN_SCOPE} AND key = $4
   ORDER BY type IS NULL, authority DESC, chunk LIMIT ${MAX_PASSAGES}`,
  ChunkId,
);

const STATING = statement(
  `SELECT chunk FROM relations WHERE ${IN_SCOPE} AND source = $4 AND target = $5
   ORDER BY authority DESC, chunk LIMIT ${MAX_PASSAGES}`,
  ChunkId,
);

/** Entities and relationships as people see them: summed over the passages that mention them. */
@Injectable()
export class GraphView {
  constructor(
    private readonly database: Database,
    private readonly chunks: Chunks,
    private readonly snapshots: Snapshots,
  ) {}

  /** The most mentioned entities, or one entity with its neighbours and passages, or one relationship with its own. */
  async browse(libraryId: string, { limit, entity, related, search }: GraphQuery): Promise<Graph> {
    const { scope } = await this.snapshots.ofLibrary(libraryId);
    if (!entity)
      return {
        ...(await this.describe(scope, await this.overview(scope, limit, search))),
        chunks: [],
      };

    const key = await this.find(scope, entity);
    if (key === undefined) return NOTHING;
    if (related) return this.relationship(scope, key, related);
    const edges = await this.neighbours(scope, [key], limit - 1);
    return {
      ...(await this.describe(scope, { keys: [key], edges })),
      chunks: await this.chunks.passages(await this.database.all(MENTIONING, [...scope, key])),
    };
  }

  private async relationship(scope: Scope, key: string, related: string): Promise<Graph> {
    const other = await this.find(scope, related);
    if (other === undefined) return NOTHING;
    const [source, target] = key < other ? [key, other] : [other, key];
    return {
      ...(await this.describe(scope, { keys: [key], edges: [{ source, target }] })),
      chunks: await this.chunks.passages(await this.database.all(STATING, [...scope, source, target])),
    };
  }

  /** The key of the entity of this name, or else of the most mentioned one that has it in its name. */
  private async find(scope: Scope, name: string): Promise<string | undefined> {
    const wanted = keyOf(name);
    return wanted ? this.database.first(MOST_MENTIONED, [...scope, wanted, 1]) : undefined;
  }

  /** The most mentioned entities and the strongest edges between them. */
  async overview(scope: Scope, limit: number, search = ''): Promise<Selection> {
    const keys = await this.database.all(MOST_MENTIONED, [
      ...scope,
      keyOf(search) || search.toLowerCase(),
      limit,
    ]);
    return {
      keys,
      edges: await this.database.all(AMONG, [...scope, keys, limit * RELATIONSHIPS_PER_ENTITY]),
    };
  }

  /** The strongest edges of these entities. */
  neighbours(scope: Scope, keys: string[], limit: number): Promise<Edge[]> {
    return this.database.all(NEIGHBOURS, [...scope, keys, limit]);
  }

  /** By key, in the order given. */
  async entities(scope: Scope, keys: string[]): Promise<Map<string, Entity>> {
    const rows = await this.database.all(ENTITIES, [...scope, keys]);
    return new Map(rows.map(({ key, ...entity }) => [key, entity]));
  }

  async describe(
    scope: Scope,
    { keys, edges }: Selection,
    entitiesOf = (wanted: string[]) => this.entities(scope, wanted),
  ): Promise<Omit<Graph, 'chunks'>> {
    if (keys.length + edges.length === 0) return { entities: [], relationships: [] };
    const allKeys = new Set([...keys, ...edges.flatMap(({ source, target }) => [source, target])]);
    const [entities, relationships] = await Promise.all([
      entitiesOf([...allKeys]),
      this.database.all(RELATIONSHIPS, [
        ...scope,
        edges.map(({ source }) => source),
        edges.map(({ target }) => target),
      ]),
    ]);
    const names = new Map(Array.from(entities, ([key, { entity_name }]) => [key, entity_name]));
    return {
      entities: [...entities.values()],
      relationships: relationships.flatMap((relationship) => {
        const [src_id, tgt_id] = [names.get(relationship.src_id), names.get(relationship.tgt_id)];
        return src_id && tgt_id ? [{ ...relationship, src_id, tgt_id }] : [];
      }),
    };
  }
}
