import type { Term } from '@toolyard/contracts';
import { wordsOf } from '@toolyard/documents/text';
import { HAN, stemsOf } from './words.js';

export type KnownTerm = Pick<Term, 'id' | 'term' | 'definition' | 'synonyms'>;

interface Wording {
  term: KnownTerm;
  text: string;
  stems: string[];
}

/** Finds the terms that a text touches: those with a name whose every word it has, in any order or inflection. */
export class TermIndex {
  private readonly wordings: Wording[];

  constructor(readonly all: KnownTerm[]) {
    this.wordings = all
      .flatMap((term) => [term.term, ...term.synonyms].map((text) => ({ term, text, stems: stemsOf(text) })))
      .sort((a, b) => b.stems.length - a.stems.length);
  }

  /** The one with the longest name first. */
  touchedBy(text: string): KnownTerm[] {
    if (this.all.length === 0) return [];
    const said = new Set([...stemsOf(text), ...wordsOf(text)]);
    const isSaid = ({ text: name, stems }: Wording): boolean =>
      stems.length === 0 ? text.includes(name) : stems.every((_, at) => isCovered(stems, at, said));
    return [...new Set(this.wordings.filter(isSaid).map(({ term }) => term))];
  }
}

/** Of 活跃客户, the pair 跃客 only spans two words, and 客户中哪些活跃 does not have it. */
function isCovered(stems: string[], at: number, said: Set<string>): boolean {
  const [before = '', stem = '', after = ''] = [stems[at - 1], stems[at], stems[at + 1]];
  const spans = HAN.test(stem) && stem === `${before.at(-1)}${after.at(0)}`;
  return said.has(stem) || (spans && said.has(before) && said.has(after));
}
