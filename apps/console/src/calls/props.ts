import type { CallState } from '@toolyard/client';
import type { CellPlace } from '../data/Grid.js';

export interface CallProps {
  call: CallState;
  conversationId: string;
  /** Present when the card is shown as the origin of a figure. */
  origin?: { cell?: CellPlace };
}

/** The question that led to a call. */
export interface Asked {
  question: string;
  isFollowUp: boolean;
}
