import { Injectable } from '@nestjs/common';
import { openPlan, type TurnPlan } from '@toolyard/access';
import type { NewTurn } from './turn-row.js';

/** Settles what a turn may use. */
@Injectable()
export class Planner {
  async plan({ actor, query }: NewTurn): Promise<TurnPlan> {
    const { model, timezone, displays, mode, approval, instructions } = query;
    return { ...openPlan(actor), model, timezone, displays, mode, approval, instructions };
  }
}
