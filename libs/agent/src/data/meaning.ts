// What an embedding model adds to the choice: it finds tables and terms in another language than the question's.
import type { DataIndex } from './data-index.js';
import type { KnownTerm } from './term-index.js';
import { HAN } from './words.js';

/** Within the 512 tokens that small embedding models take, even in Chinese. */
export const EMBEDDED_CHARS = 400;
const NEAR_TERM = 0.8;
const NEAR_TERMS = 2;

/** What to embed: a text for each table, in the index's order, and then one for each term. */
export function textsToEmbed({ tables, terms }: DataIndex): string[] {
  const ofTables = tables.map(({ profile: { name, title, description, columns } }) =>
    [title ?? name, description, columns.map((column) => column.name).join(', ')].filter(Boolean).join(': '),
  );
  return [...ofTables, ...terms.all.map(({ term, synonyms }) => [term, ...synonyms].join(', '))].map((text) =>
    text.replaceAll('_', ' ').slice(0, EMBEDDED_CHARS).toWellFormed(),
  );
}

/** Each model has its own scale of cosines. Here the nearest is 1, and the farther half 0. */
export function nearnessOf(cosines: number[]): number[] {
  const sorted = cosines.toSorted((a, b) => a - b);
  const [median = 0, most = 0] = [sorted[Math.floor((sorted.length - 1) / 2)], sorted.at(-1)];
  return cosines.map((cosine) => (cosine > median ? (cosine - median) / (most - median) : 0));
}

/** Something is always nearest, so this counts only for a term that the question's words could not have matched. */
export function termsNear(
  index: DataIndex,
  nearness: number[],
  question: string,
  sharesWords: boolean,
): KnownTerm[] {
  const isInOtherScript = ({ term, synonyms }: KnownTerm): boolean =>
    [term, ...synonyms].every((name) => HAN.test(name) !== HAN.test(question));
  return index.terms.all
    .map((term, at) => ({ term, near: nearness[index.tables.length + at] ?? 0 }))
    .filter(({ term, near }) => near >= NEAR_TERM && (!sharesWords || isInOtherScript(term)))
    .sort((a, b) => b.near - a.near)
    .slice(0, NEAR_TERMS)
    .map(({ term }) => term);
}
