import { Body, Controller, Post } from '@nestjs/common';
import { Query, Turn } from '@toolyard/contracts';
import { Intake, TurnReader } from '@toolyard/turns';
import { type Actor, CurrentActor, Requires } from '../access/decorators.js';
import { IDEMPOTENCY_HEADER, IdempotencyKey } from '../http/idempotency-key.js';
import { Operation } from '../http/operation.js';

@Requires('ask')
@Controller('api/turns')
export class FirstTurnsController {
  constructor(
    private readonly intake: Intake,
    private readonly reader: TurnReader,
  ) {}

  @Post()
  @Operation({
    summary: 'Open a conversation with a question',
    description: 'If the question is refused, no conversation is made.',
    status: 202,
    returns: Turn,
    headers: IDEMPOTENCY_HEADER,
  })
  async start(
    @CurrentActor() actor: Actor,
    @Body({ schema: Query }) query: Query,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<Turn> {
    return this.reader.get(await this.intake.accept({ actor, idempotencyKey, query }));
  }
}
