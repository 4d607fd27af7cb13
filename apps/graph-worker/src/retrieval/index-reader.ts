import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { IN_SCOPE, type Reach, Snapshots } from '@toolyard/documents';
import { Database, statement } from '@toolyard/store';
import { z } from 'zod';
import { ENTRY_BYTES } from '../indexing/postings.js';
import { Bm25, type TermMatches, termMatches } from './bm25.js';
import { type Corpus, Slots } from './corpus.js';
import { SearchCache } from './search-cache.js';

/** Bounds what one search holds, at 8 bytes each. A query that has more does without its commonest words. */
const MAX_POSTINGS = 1_000_000;

const Indexed = z.array(z.tuple([z.number(), z.number(), z.number()]));

const FREQUENCIES = statement(
  `SELECT term, sum(length(entries)) / ${ENTRY_BYTES} AS frequency FROM postings
   WHERE ${IN_SCOPE} AND term = ANY($4) GROUP BY term`,
  z.object({ term: z.string(), frequency: z.coerce.number() }),
);

const POSTINGS = statement(
  `SELECT term, string_agg(entries, '') AS entries FROM postings
   WHERE ${IN_SCOPE} AND term = ANY($4) GROUP BY term`,
  z.object({ term: z.string(), entries: z.instanceof(Buffer) }),
);

const ENTITIES_IN = statement(
  `SELECT key, name, chunk FROM unnest($1::bigint[]) WITH ORDINALITY wanted (chunk, rank) JOIN mentions USING (chunk)
   WHERE type IS NOT NULL ORDER BY rank, authority DESC, key`,
  z.object({ key: z.string(), name: z.string(), chunk: z.coerce.number() }),
);

const Relation = z.object({
  source: z.string(),
  target: z.string(),
  chunk: z.coerce.number(),
  text: z.string(),
  authority: z.int(),
});
export type Relation = z.infer<typeof Relation>;

const RELATIONS_IN = statement(
  `SELECT source, target, chunk, description || ' ' || keywords AS text, authority
   FROM unnest($1::bigint[]) WITH ORDINALITY wanted (chunk, rank) JOIN relations USING (chunk)
   ORDER BY rank, authority DESC, source, target`,
  Relation,
);

const OPENINGS = statement(
  `SELECT c.id FROM (SELECT number, shared FROM documents WHERE number = ANY($1) ORDER BY shared, number LIMIT $2) d,
   LATERAL (SELECT id, position FROM chunks WHERE document = d.number ORDER BY position LIMIT $2) c
   ORDER BY d.shared, c.position, c.id LIMIT $2`,
  z.object({ id: z.coerce.number() }).transform(({ id }) => id),
);

/** Reads the index of a corpus. Frequencies are counted here, so nothing stored depends on other documents. */
@Injectable()
export class IndexReader {
  constructor(
    private readonly database: Database,
    private readonly cache: SearchCache,
    private readonly snapshots: Snapshots,
  ) {}

  async corpus(reach: Reach): Promise<Corpus> {
    const { indexed, ...counts } = await this.snapshots.within(reach);
    const slots = new Slots(
      Indexed.parse(JSON.parse(indexed)).map(([number, chunks, stamp]) => ({ number, chunks, stamp })),
    );
    const version = createHash('sha1').update(indexed).digest('base64url');
    return { ...counts, chunks: slots.length, version, slots };
  }

  /** For these terms, each with its weight. */
  async bm25(corpus: Corpus, weights: Map<string, number>): Promise<Bm25> {
    const terms = await this.affordable(corpus, [...weights.keys()]);
    const matches = await this.cache.many<string, TermMatches>(
      `${corpus.version}:term`,
      terms,
      async (missing) => {
        const rows = await this.database.all(POSTINGS, [...corpus.scope, missing]);
        return rows.map(({ term, entries }) => [term, termMatches(entries, corpus)]);
      },
    );
    return new Bm25(new Map([...weights].filter(([term]) => terms.includes(term))), matches, corpus);
  }

  entitiesIn(chunks: number[]): Promise<{ key: string; name: string; chunk: number }[]> {
    return this.database.all(ENTITIES_IN, [chunks]);
  }

  relationsIn(chunks: number[]): Promise<Relation[]> {
    return this.database.all(RELATIONS_IN, [chunks]);
  }

  /** The first chunk of each document, then the second, and so on. A conversation's own go before the libraries'. */
  openings({ slots }: Corpus, limit: number): Promise<number[]> {
    return this.database.all(OPENINGS, [slots.documentNumbers(), limit]);
  }

  private async affordable({ scope, chunks, version }: Corpus, terms: string[]): Promise<string[]> {
    if (terms.length * chunks <= MAX_POSTINGS) return terms;
    const frequencies = await this.cache.many<string, number>(
      `${version}:frequency`,
      terms,
      async (missing) => {
        const rows = await this.database.all(FREQUENCIES, [...scope, missing]);
        return rows.map(({ term, frequency }) => [term, frequency]);
      },
    );
    let left = Math.max(MAX_POSTINGS, chunks);
    const frequencyOf = (term: string): number => frequencies.get(term) ?? 0;
    return terms
      .toSorted((a, b) => frequencyOf(a) - frequencyOf(b))
      .filter((term) => (left -= frequencyOf(term)) >= 0);
  }
}
