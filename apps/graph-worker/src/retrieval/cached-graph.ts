import { Injectable } from '@nestjs/common';
import type { Graph } from '@toolyard/contracts';
import { type Edge, GraphView, type Selection } from '@toolyard/documents';
import type { Corpus } from './corpus.js';
import { SearchCache } from './search-cache.js';

/** Remembers what `GraphView` sums over all the mentions of a name. The commonest names cost most, and recur most. */
@Injectable()
export class CachedGraph {
  constructor(
    private readonly view: GraphView,
    private readonly cache: SearchCache,
  ) {}

  describe({ scope, version }: Corpus, selection: Selection): Promise<Omit<Graph, 'chunks'>> {
    return this.view.describe(scope, selection, (keys) =>
      this.cache.many(`${version}:described`, keys, async (missing) => [
        ...(await this.view.entities(scope, missing)),
      ]),
    );
  }

  neighbours({ scope, version }: Corpus, keys: string[], limit: number): Promise<Edge[]> {
    return this.cache.one(`${version}:neighbours:${limit}:${keys.join()}`, () =>
      this.view.neighbours(scope, keys, limit),
    );
  }

  overview({ scope, version }: Corpus, limit: number): Promise<Selection> {
    return this.cache.one(`${version}:overview:${limit}`, () => this.view.overview(scope, limit));
  }
}
