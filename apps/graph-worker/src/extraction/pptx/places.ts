import type { Element } from 'domhandler';
import { childOf, countOf } from '../common/tree.js';

export interface Place {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** Unset for a shape that is turned. */
export function placeOf(shape: Element): Place | undefined {
  const frame = childOf(shape, 'spPr', 'xfrm') ?? childOf(shape, 'grpSpPr', 'xfrm') ?? childOf(shape, 'xfrm');
  if (!frame || countOf(frame.attribs.rot)) return undefined;
  const { x, y } = childOf(frame, 'off')?.attribs ?? {};
  const { cx, cy } = childOf(frame, 'ext')?.attribs ?? {};
  const [left, top] = [Number(x), Number(y)];
  return { left, top, right: left + Number(cx), bottom: top + Number(cy) };
}
