import { Module } from '@nestjs/common';
import { TurnsModule } from '@toolyard/turns';
import { QueriesModule } from '../queries/queries.module.js';
import { EvaluationReader } from './evaluation-reader.js';
import { EvaluationsController } from './evaluations.controller.js';
import { Evaluations } from './evaluations.js';

@Module({
  imports: [TurnsModule, QueriesModule],
  controllers: [EvaluationsController],
  providers: [Evaluations, EvaluationReader],
})
export class EvaluationsModule {}
