import type { DataIndex, IndexedTable, Mention } from './data-index.js';
import type { StoredValue } from './value-index.js';
import type { AskedWord } from './words.js';

/** What a word is worth in each place: at the least, and on top of that when the question has the whole name. */
const WORTH: Record<Mention['kind'], [number, number]> = {
  name: [1, 1],
  column: [0.6, 0.4],
  schema: [0.5, 0],
  description: [0.7, 0],
};
/** A table earns this much of a word that a table it joins matches better, since a question often spans the two. */
const NEIGHBOUR_SHARE = 0.75;

/** Something in a question that points at tables: how strongly at each, by its place in the index. */
export type Clue = Float32Array;

export interface RankedTable {
  table: IndexedTable;
  score: number;
}

export function cluesIn(index: DataIndex, words: AskedWord[]): Clue[] {
  const asked = new Set(words.flatMap(({ spellings }) => [...spellings.keys()]));
  return words.flatMap(({ weight, spellings }) => {
    const found = [...spellings].filter(([stem]) => index.mentionsOf(stem).length > 0);
    if (found.length === 0) return [];
    const clue = new Float32Array(index.tables.length);
    // A rare synonym must not count for more than the word that was said.
    const rarity = Math.min(...found.map(([stem]) => index.rarity(stem)));
    for (const [stem, sureness] of found) {
      const worth = weight * sureness * (sureness === 1 ? index.rarity(stem) : rarity);
      for (const { table, kind, stems } of index.mentionsOf(stem)) {
        const [least, whole] = WORTH[kind];
        const share = whole && stems.reduce((sum, each) => sum + Number(asked.has(each)), 0) / stems.length;
        raise(clue, table, worth * (least + whole * share * share));
      }
    }
    return [clue];
  });
}

/** Points at each of these tables as its own rare name would, times the strength given with it. */
export function clueTo(index: DataIndex, tables: [IndexedTable, number][]): Clue {
  const clue = new Float32Array(index.tables.length);
  const rareName = (WORTH.name[0] + WORTH.name[1]) * Math.log(1 + index.tables.length);
  for (const [table, strength] of tables) raise(clue, table, strength * rareName);
  return clue;
}

export function clueToHolders(index: DataIndex, places: StoredValue[], strength: number): Clue {
  return clueTo(
    index,
    places.map(({ table }) => [table, strength]),
  );
}

/** The tables that score at least `floor` of what the best does, best first. */
export function rankTables({ tables }: DataIndex, clues: Clue[], floor: number): RankedTable[] {
  const scores = new Float32Array(tables.length);
  for (const clue of clues) {
    const shared = clue.slice();
    for (const { place, neighbours } of tables) {
      const worth = clue[place];
      if (worth) for (const neighbour of neighbours) raise(shared, neighbour, NEIGHBOUR_SHARE * worth);
    }
    for (let place = 0; place < scores.length; place++)
      scores[place] = (scores[place] ?? 0) + (shared[place] ?? 0);
  }
  const least = floor * scores.reduce((best, score) => Math.max(best, score), 0);
  return tables
    .filter(({ place }) => (scores[place] ?? 0) > least)
    .map((table) => ({ table, score: scores[table.place] ?? 0 }))
    .sort((a, b) => b.score - a.score);
}

function raise(clue: Clue, { place }: IndexedTable, worth: number): void {
  if (worth > (clue[place] ?? 0)) clue[place] = worth;
}
