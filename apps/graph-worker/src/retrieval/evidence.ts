import type { Bm25, Relevance } from './bm25.js';
import { bestChunks, type Scores } from './scores.js';

/** Against BM25, whose best score is 1. */
const SIMILAR_WEIGHT = 0.7;
const RERANKED_WEIGHT = 2;

/** What is known of how the chunks' own texts match a query. */
export interface Evidence {
  bm25: Bm25;
  /** The embedding model's nearest, from 1 down to 0. */
  similar: Scores;
  /** The reranker's order, from 1 down to 0. */
  reranked: Scores;
}

/** Words and models together. */
export function relevanceOf({ bm25, similar, reranked }: Evidence): Relevance {
  const byWords = bm25.relevance();
  if (similar.size + reranked.size === 0) return byWords;
  // A reranker outweighs the words, but not a chunk that has several rare ones of the query to itself. So one that
  // doesn't know the language does little harm.
  const [leader] = reranked.size > 0 ? byWords.best(1) : [];
  const sumOf = (chunk: number): number =>
    byWords.of(chunk) +
    (chunk === leader ? byWords.lead : 0) +
    SIMILAR_WEIGHT * (similar.get(chunk) ?? 0) +
    RERANKED_WEIGHT * (reranked.get(chunk) ?? 0);
  const best = (count: number): number[] => {
    const candidates = [...byWords.best(count), ...similar.keys(), ...reranked.keys()];
    return bestChunks(new Map(candidates.map((chunk) => [chunk, sumOf(chunk)])), count);
  };
  const top = sumOf(best(1)[0] ?? 0) || 1;
  return { of: (chunk) => sumOf(chunk) / top, best };
}
