/** `units` × 10^`exponent`. A double would lose the digits past the fifteenth, which results keep. */
export interface Decimal {
  units: bigint;
  exponent: number;
}

/** Of digits with an optional sign, point and exponent. Trailing zeros are kept, since they show the precision. */
export function decimalOf(text: string): Decimal {
  const [mantissa = '', power = '0'] = text.split(/e/i);
  const [whole = '', fraction = ''] = mantissa.split('.');
  return { units: BigInt(whole + fraction), exponent: Number(power) - fraction.length };
}

export function shifted({ units, exponent }: Decimal, places: number): Decimal {
  return { units, exponent: exponent + places };
}

export function toNumber({ units, exponent }: Decimal): number {
  return Number(`${units}e${exponent}`);
}

/** The value in units of 10^`exponent`, which must be no larger than its own. */
export function inUnits(value: Decimal, exponent: number): bigint {
  return value.units * 10n ** BigInt(value.exponent - exponent);
}

export function sum(one: Decimal, other: Decimal): Decimal {
  const exponent = Math.min(one.exponent, other.exponent);
  return { units: inUnits(one, exponent) + inUnits(other, exponent), exponent };
}
