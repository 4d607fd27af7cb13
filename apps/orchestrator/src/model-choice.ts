import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type Model, Models } from '@toolyard/llm';
import { logger, OFFLINE_MODEL } from '@toolyard/platform';
import type { Transcript } from '@toolyard/turns';
import { OfflinePlanner } from './offline/offline-planner.js';

@Injectable()
export class ModelChoice implements OnModuleInit {
  constructor(private readonly models: Models) {}

  onModuleInit(): void {
    const names = this.models.all.map(({ name }) => name);
    if (names.length > 0) logger.info({ models: names }, 'models configured');
    else logger.info('no MODEL is set, so the offline planner answers');
  }

  /** The models to try for a turn's next round, in order. Empty if this process does not know its model. */
  candidates({ plan, rounds, holdings }: Transcript): Model[] {
    const name = plan.model ?? this.models.default?.name ?? OFFLINE_MODEL;
    if (name === OFFLINE_MODEL && !this.models.default) return [new OfflinePlanner(holdings.documents)];
    const chain = this.models.withFallbacks(name);
    // An evaluation would credit a fallback's answers to the model that it names.
    if (plan.evaluated_query_id) return chain.slice(0, 1);
    // A fallback that has taken over keeps the turn, or each round would first wait out the same outage.
    const last = chain.findIndex((model) => model.name === rounds.at(-1)?.provider?.answered_by);
    return last > 0 ? [...chain.slice(last), ...chain.slice(0, last)] : chain;
  }
}
