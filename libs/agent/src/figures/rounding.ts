import type { AmountMention } from './amounts.js';
import { type Decimal, inUnits, shifted, toNumber } from './decimal.js';
import type { KnownAmount } from './evidence.js';

/**
 * How far a rounded figure may be from its value, as a share of it. 3 is a fair rounding of 3.4, but "1 million"
 * misleads about 1,400,000.
 */
const MOST_ERROR = { plain: 0.2, scaled: 0.05, hedged: 0.25 };

/** 48,000 reads as rounded. 120, 5,000 and the year 2020 read as exact, unless a word says otherwise. */
function precisionOf({ digits, hedge, text }: AmountMention): number {
  const written = String(digits.units);
  const significant = written.replace(/0+$/, '').length;
  const looksRounded = written.length >= 4 && significant >= 2 && !/^(19|20)\d\d$/.test(text);
  return digits.exponent === 0 && significant > 0 && (hedge || looksRounded)
    ? written.length - significant
    : digits.exponent;
}

function isRounding(figure: Decimal, precision: number, value: Decimal, { hedge }: AmountMention): boolean {
  const exponent = Math.min(figure.exponent, value.exponent);
  const size = inUnits(value, exponent);
  const excess = (size < 0n ? -size : size) - inUnits(figure, exponent);
  const step = 10n ** BigInt(precision - exponent);
  if (hedge === 'above') return excess >= 0n && excess < step;
  if (hedge === 'below') return excess <= 0n && -excess < step;
  return 2n * (excess < 0n ? -excess : excess) <= step;
}

/** Gives the test of whether the mention may stand for an amount: its relative error if so. */
export function errorOf(mention: AmountMention): (known: KnownAmount) => number | undefined {
  const precision = precisionOf(mention);
  const meanings = mention.shifts.map((shift) => {
    const figure = shifted(mention.digits, shift);
    const limit = MOST_ERROR[mention.hedge ? 'hedged' : shift > 0 ? 'scaled' : 'plain'];
    return { figure, roughly: toNumber(figure), precision: precision + shift, limit };
  });
  return ({ value, roughly, kind }) => {
    if (mention.isNegative !== undefined && roughly !== 0 && mention.isNegative !== roughly < 0)
      return undefined;
    const size = Math.abs(roughly);
    for (const meaning of meanings) {
      const error = size === meaning.roughly ? 0 : Math.abs(size - meaning.roughly) / size;
      if (
        error <= (kind === 'quantity' ? meaning.limit : 0) &&
        isRounding(meaning.figure, meaning.precision, value, mention)
      )
        return error;
    }
    return undefined;
  };
}
