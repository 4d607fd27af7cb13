import { type Bitmap, heightOf, widthOf } from './bitmap.js';
import { readCuttings } from './cuttings.js';
import { certaintyOf, type Engine } from './engine.js';
import { type Phrase, phraseOf } from './phrases.js';

const FIGURE = /-?\d+(?:[.,]\d+)*/g;
/** Confidences, of 100. Two readings that agree need only the first. */
const [FAIRLY_SURE, SURE] = [75, 90];
/** Clean print gets about 95, and a character that is taken for its look-alike, as 叉 for 又, up to this. */
const SURE_OF_CHINESE = 86;
const CHINESE = /\p{sc=Han}+/gu;
/** At another size Tesseract makes other mistakes. */
const SECOND_SCALE = 1.3;

export interface Checked extends Phrase {
  /** Its figures and Chinese words that may be misread. */
  doubts: string[];
  /** It is a figure, and both readings gave the same. */
  isConfirmed: boolean;
}

/**
 * Reads each phrase with a figure, or with little confidence, a second time, and keeps the better reading.
 * Confidence alone won't do: Tesseract gives 95 to a 19.61 that it reads as 1961.
 */
export async function checkFigures(engine: Engine, page: Bitmap, phrases: Phrase[]): Promise<Checked[]> {
  const suspects = phrases.filter(({ text, words }) => /\d/.test(text) || certaintyOf(words) < FAIRLY_SURE);
  const readings = await readCuttings(
    engine,
    page,
    suspects.map(({ marks }) => marks),
    SECOND_SCALE,
  );
  return phrases.map((first) => {
    const words = readings[suspects.indexOf(first)];
    if (!words) return { ...first, doubts: doubtfulWords(first, first), isConfirmed: false };
    const second = phraseOf(words, first.marks);
    const [kept, other] = merit(second) > merit(first) ? [second, first] : [first, second];
    return {
      ...kept,
      doubts: [...doubtsOf(kept, other), ...doubtfulWords(kept, other)],
      isConfirmed: isFigure(kept.text) && kept.text === other.text,
    };
  });
}

function isFigure(text: string): boolean {
  return /\d/.test(text) && !/\p{L}/u.test(text);
}

function merit(phrase: Phrase): number {
  return certaintyOf(phrase.words) * (fitsItsInk(phrase) ? 1 : 0.7);
}

function doubtsOf(kept: Phrase, other: Phrase): string[] {
  const figures: string[] = kept.text.match(FIGURE) ?? [];
  const others: string[] = other.text.match(FIGURE) ?? [];
  if (!fitsItsInk(kept)) return figures;
  return figures.filter((figure) => {
    const confidence = confidenceIn(kept, figure);
    // A minus costs a figure much of its confidence, however clear it is.
    const needed = figure.startsWith('-') && isFigure(kept.text) ? 0 : FAIRLY_SURE;
    if (others.includes(figure)) return Math.max(confidence, confidenceIn(other, figure)) < needed;
    const rivals = fitsItsInk(other) ? others.filter((each) => !figures.includes(each)) : [];
    return confidence < SURE || rivals.some((rival) => confidenceIn(other, rival) >= FAIRLY_SURE);
  });
}

/** Tesseract takes a rare character for a common one. Unlike a misspelt word, that makes another name, and looks right. */
function doubtfulWords(kept: Phrase, other: Phrase): string[] {
  const rival = other.text.match(CHINESE)?.join('') ?? '';
  const hasRival = certaintyOf(other.words) >= FAIRLY_SURE;
  // Among Chinese words, Latin letters may be characters too.
  const pattern = kept.text.match(CHINESE) ? /\p{sc=Han}+|[A-Za-z]+/gu : CHINESE;
  return kept.words.flatMap(({ text, confidence }) =>
    confidence < SURE_OF_CHINESE
      ? (text.match(pattern) ?? [])
      : (text.match(CHINESE) ?? []).filter((word) => hasRival && !rival.includes(word)),
  );
}

/** Of the word that has it. Among Chinese words a figure may be split over several. */
function confidenceIn({ words }: Phrase, figure: string): number {
  const whole = words.filter(({ text }) => text.match(FIGURE)?.includes(figure));
  const parts = whole.length > 0 ? whole : words.filter(({ text }) => /\d/.test(text));
  return Math.min(...parts.map(({ confidence }) => confidence));
}

/** A figure that stands alone has a sign for each tall mark, a point for each dot on its baseline, and a minus for a dash. */
function fitsItsInk({ text, marks, y, size }: Phrase): boolean {
  if (!isFigure(text)) return true;
  // A mark above or below a larger one is a part of the same sign.
  const signs = marks.filter((mark) => {
    const x = (mark.left + mark.right) / 2;
    return !marks.some(({ pixels, left, right }) => pixels > mark.pixels && left < x && x < right);
  });
  const tall = signs.filter((mark) => heightOf(mark) > size / 2);
  const [start, end] = [Math.min(...tall.map(({ left }) => left)), Math.max(...tall.map(({ left }) => left))];
  const dots = signs.filter(
    (mark) => mark.top > y - size / 4 && widthOf(mark) < size / 3 && mark.left > start && mark.left < end,
  );
  const hasDash = signs.some(
    (mark) => mark.left < start && widthOf(mark) > Math.max(1.5 * heightOf(mark), size / 6),
  );
  const points = text.match(/[.,:]/g)?.length ?? 0;
  return (
    tall.length <= text.replace(/[ .,:-]/g, '').replace('%', 'o/o').length &&
    dots.length <= points &&
    (!hasDash || /^\D*[-–—]/.test(text))
  );
}
