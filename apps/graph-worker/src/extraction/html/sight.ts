import type { Script } from '../common/inline.js';
import type { Style } from './styles.js';

const ZERO = /^0*\.?0+[a-z%]*$/;
/** In pixels or points. */
const FAR_OFF = -999;
/** In ems. A smaller shift only lines text up with an icon. */
const MIN_SHIFT = 0.25;
const EMS_PER_UNIT: Record<string, number> = {
  em: 1,
  rem: 1,
  ex: 1 / 2,
  pt: 1 / 12,
  px: 1 / 16,
  '%': 1 / 100,
};

/** The ways to be unseen that an element inside may undo. */
export interface Sight {
  isInvisible?: boolean;
  isSizeless?: boolean;
}

/** `isSelfContained` says that no script or linked sheet can change the page's styles. */
export function sightIn(style: Style, around: Sight, isSelfContained: boolean): Sight {
  const { visibility = 'inherit', 'font-size': size } = style;
  return {
    isInvisible: visibility === 'inherit' ? around.isInvisible : /^(?:hidden|collapse)$/.test(visibility),
    isSizeless: size ? ZERO.test(size) : isSelfContained && !style.font && around.isSizeless,
  };
}

/** Nothing in it is seen. What is clear or folded shut may only be waiting for a script or an animation. */
export function isOutOfSight(style: Style, isSelfContained: boolean): boolean {
  const isFarOff = [style.left, style.top].some((offset) => Number.parseFloat(offset ?? '') <= FAR_OFF);
  if (style['mso-hide'] === 'all' || (isFarOff && isTakenOutOfLine(style))) return true;
  if (!isSelfContained || style.animation || style.transition) return false;
  const isShut = style.overflow === 'hidden' && [style.height, style['max-height']].some(isZero);
  return isShut || isZero(style.opacity);
}

export function isTakenOutOfLine({ position }: Style): boolean {
  return position === 'absolute' || position === 'fixed';
}

/** Word and converters of PDFs raise an exponent by a length. */
export function scriptOf(style: Style): Script | undefined {
  const align = style['vertical-align'];
  if (align === 'super' || align === 'sub') return align;
  if ((style.display ?? 'inline') !== 'inline') return undefined;
  const rise = inEms(align) + (style.position === 'relative' ? inEms(style.bottom) - inEms(style.top) : 0);
  return rise >= MIN_SHIFT ? 'super' : rise <= -MIN_SHIFT ? 'sub' : undefined;
}

function isZero(value = ''): boolean {
  return ZERO.test(value);
}

function inEms(length = ''): number {
  const [, amount, unit = ''] = /^(-?[\d.]+)([a-z%]+)$/.exec(length) ?? [];
  return Number(amount) * (EMS_PER_UNIT[unit] ?? 0) || 0;
}
