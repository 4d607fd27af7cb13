import { splitSentences, termsOf, wordsOf } from '@toolyard/documents/text';
import { cellsOf } from '../data/table-rows.js';

/** A shorter sentence may be in a claim by chance, as a heading is. */
const QUOTED_TERMS = 4;

/** What was said on the strength of a passage. */
export interface Claim {
  text: string;
  /** The question that it answers, which decides between sentences that fit equally. */
  question?: string;
}

interface Sentence {
  text: string;
  terms: Set<string>;
}

/** Figures count whole, however they are grouped: 1,250 is 1250, and has nothing of 250. */
function termSet(text: string): Set<string> {
  const figures = /\d+(?:,\d{3})*(?:\.\d+)?/g;
  const numbers = text.normalize('NFKC').match(figures) ?? [];
  return new Set([
    ...termsOf(text.normalize('NFKC').replace(figures, ' ')),
    ...numbers.map((number) => number.replaceAll(',', '')),
  ]);
}

function sentencesIn(passage: string): Sentence[] {
  return passage
    .split('\n')
    .flatMap((line) => (cellsOf(line) ? line : splitSentences(line)))
    .map((text) => ({ text: text.trim(), terms: termSet(text) }))
    .filter(({ terms }) => terms.size > 0);
}

/**
 * The sentences or table rows of a passage that a claim rests on. None if they share too little: a wrong highlight
 * would pass for proof.
 */
export function supportingSentences(passage: string, { text, question = '' }: Claim): string[] {
  const sentences = sentencesIn(passage);
  const frequency = new Map<string, number>();
  for (const { terms } of sentences)
    for (const term of terms) frequency.set(term, (frequency.get(term) ?? 0) + 1);
  const weigh = (terms: string[]): number =>
    terms.reduce((sum, term) => sum + (/^\d/.test(term) ? 2 : 1) / Math.sqrt(frequency.get(term) ?? 1), 0);
  const shared = ({ terms }: Sentence, wanted: Set<string>): string[] =>
    [...wanted].filter((term) => terms.has(term));
  const asked = termSet(question);
  const best = (among: Sentence[], wanted: Set<string>): Sentence | undefined => {
    const score = (each: Sentence): number => weigh(shared(each, wanted)) + weigh(shared(each, asked)) / 4;
    return among.toSorted((a, b) => score(b) - score(a))[0];
  };

  const words = wordsOf(text).join(' ');
  const quoted = sentences.filter(
    (each) => each.terms.size >= QUOTED_TERMS && words.includes(wordsOf(each.text).join(' ')),
  );
  const lastSentence = splitSentences(text.trim()).at(-1) ?? '';
  if (quoted.length > 1) {
    const answering = best(quoted, asked);
    return (answering && shared(answering, asked).length > 0 ? [answering] : quoted).map((each) => each.text);
  }
  if (quoted[0] && text.includes('\n')) return [quoted[0].text];

  // "Yes [1]" says nothing by itself, so the search widens to the paragraph and then to the question.
  for (const clue of [lastSentence, text, `${text} ${question}`]) {
    const wanted = termSet(clue);
    const found: Sentence[] = [];
    let first = 0;
    for (;;) {
      const least = found.length === 0 && wanted.size <= 2 ? 1 : 2;
      const fitting = sentences.filter((each) => isEnough(shared(each, wanted), least));
      const next = best(fitting, wanted);
      const weight = next ? weigh(shared(next, wanted)) : 0;
      // A claim may join two sentences, but a word that is left over adds none.
      if (!next || weight < first / 2) break;
      first ||= weight;
      found.push(next);
      for (const term of next.terms) wanted.delete(term);
    }
    if (found.length > 0) return found.map((each) => each.text);
  }
  return [];
}

/** A figure is the same in any language. */
function isEnough(terms: string[], least: number): boolean {
  return terms.length >= least || terms.some((term) => /^\d{2}|^\d\./.test(term));
}
