import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import {
  Evaluation,
  EvaluationSummary,
  NewEvaluation,
  type Page,
  pageOf,
  PageQuery,
} from '@toolyard/contracts';
import { resource } from '../access/access.js';
import { type Actor, CurrentActor, FoundId, Requires } from '../access/decorators.js';
import { Operation } from '../http/operation.js';
import { EvaluationReader } from './evaluation-reader.js';
import { Evaluations } from './evaluations.js';

const EVALUATION = resource('evaluation', 'SELECT workspace_id FROM evaluations WHERE id = $1');

@Controller('api/evaluations')
export class EvaluationsController {
  constructor(
    private readonly evaluations: Evaluations,
    private readonly reader: EvaluationReader,
  ) {}

  @Requires('evaluation.manage')
  @Post()
  @Operation({
    summary: 'Ask all verified questions of an agent or a model',
    status: 202,
    returns: Evaluation,
  })
  async start(
    @CurrentActor() actor: Actor,
    @Body({ schema: NewEvaluation }) choices: NewEvaluation,
  ): Promise<Evaluation> {
    return this.reader.get(actor, await this.evaluations.start(actor, choices));
  }

  @Requires('evaluation.manage')
  @Get()
  @Operation({ summary: 'List evaluations, newest first', returns: pageOf(EvaluationSummary) })
  list(
    @CurrentActor() actor: Actor,
    @Query({ schema: PageQuery }) page: PageQuery,
  ): Promise<Page<EvaluationSummary>> {
    return this.reader.list(actor, page);
  }

  @Requires('evaluation.manage', EVALUATION)
  @Get(':id')
  @Operation({ summary: 'Get an evaluation, as far as it has come', returns: Evaluation })
  get(@CurrentActor() actor: Actor, @FoundId() id: string): Promise<Evaluation> {
    return this.reader.get(actor, id);
  }

  @Requires('evaluation.manage', EVALUATION)
  @Post(':id/cancel')
  @Operation({ summary: 'Cancel an evaluation, unless it has ended', returns: Evaluation })
  async cancel(@CurrentActor() actor: Actor, @FoundId() id: string): Promise<Evaluation> {
    await this.evaluations.cancel(id);
    return this.reader.get(actor, id);
  }

  @Requires('evaluation.manage', EVALUATION)
  @Delete(':id')
  @Operation({ summary: 'Delete an evaluation', status: 204 })
  delete(@FoundId() id: string): Promise<void> {
    return this.evaluations.delete(id);
  }
}
