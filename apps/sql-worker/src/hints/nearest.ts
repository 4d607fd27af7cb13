import { distance } from 'fastest-levenshtein';
import { fold } from '../table-search.js';

/** Two letters of five, as in `Nroth`. */
const MAX_TYPO_SHARE = 0.4;
/** Most Chinese words have two characters. */
const MAX_HAN_TYPO_SHARE = 0.5;
const COMPARED_CHARS = 200;
const HAN = /\p{Script=Han}/u;

/** The candidates that could be meant by `wanted`, likeliest first. With `asPart`, by any stretch of theirs. */
export function nearest(wanted: string, candidates: string[], { asPart = false } = {}): string[] {
  return candidates
    .map((candidate) => ({ candidate, gap: gapBetween(wanted, candidate, asPart) }))
    .filter(({ gap }) => gap < Infinity)
    .toSorted((a, b) => a.gap - b.gap)
    .map(({ candidate }) => candidate);
}

/** From 0, where only case, accents, spaces or punctuation differ, to 1. */
function gapBetween(wanted: string, candidate: string, asPart: boolean): number {
  const [one = '', other = ''] = [wanted, candidate].map((text) => fold(text.slice(0, COMPARED_CHARS)));
  if (one === '' || other === '') return Infinity;
  const [short, long] = one.length <= other.length ? [one, other] : [other, one];
  const isHan = HAN.test(short);
  const typos = (text: string): number => {
    const share = distance(one, text) / Math.max(one.length, text.length);
    return share <= (isHan ? MAX_HAN_TYPO_SHARE : MAX_TYPO_SHARE) ? share : Infinity;
  };
  const isPart =
    isHan || short.length > 2 ? long.includes(short) : short.length === 2 && long.startsWith(short);
  const starts = asPart ? Math.max(0, other.length - one.length + 1) : 0;
  const stretches = Array.from({ length: starts }, (_, start) => other.slice(start, start + one.length));
  return Math.min(
    typos(other),
    isPart ? 0.3 * (1 - short.length / long.length) : Infinity,
    initials(wanted) === other || initials(candidate) === one ? 0.3 : Infinity,
    ...stretches.map((stretch) => 0.1 + typos(stretch)),
  );
}

function initials(text: string): string | undefined {
  const words = text.split(/[\s_-]+/).filter((word) => !/^(of|and|the|)$/i.test(word));
  return words.length > 1 ? fold(words.map((word) => word.charAt(0)).join('')) : undefined;
}
