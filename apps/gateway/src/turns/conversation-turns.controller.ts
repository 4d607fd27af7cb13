import { Body, Controller, Get, Post, Query, Res } from '@nestjs/common';
import { type Page, pageOf, PageQuery, Query as Question, Turn, TurnEvent } from '@toolyard/contracts';
import { Intake, TurnReader } from '@toolyard/turns';
import type { Response } from 'express';
import { CONVERSATION } from '../access/access.js';
import {
  type Actor,
  type Caller,
  CurrentActor,
  CurrentUser,
  FoundId,
  Requires,
} from '../access/decorators.js';
import { IDEMPOTENCY_HEADER, IdempotencyKey } from '../http/idempotency-key.js';
import { Operation } from '../http/operation.js';
import { TurnWatcher } from './turn-watcher.js';

@Requires('ask', CONVERSATION)
@Controller('api/conversations/:id')
export class ConversationTurnsController {
  constructor(
    private readonly intake: Intake,
    private readonly reader: TurnReader,
    private readonly watcher: TurnWatcher,
  ) {}

  @Get('turns')
  @Operation({ summary: "List a conversation's turns, newest first", returns: pageOf(Turn) })
  list(@FoundId() id: string, @Query({ schema: PageQuery }) page: PageQuery): Promise<Page<Turn>> {
    return this.reader.ofConversation(id, page);
  }

  @Post('turns')
  @Operation({ summary: 'Ask a question', status: 202, returns: Turn, headers: IDEMPOTENCY_HEADER })
  async start(
    @CurrentActor() actor: Actor,
    @FoundId() conversationId: string,
    @Body({ schema: Question }) query: Question,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<Turn> {
    return this.reader.get(await this.intake.accept({ actor, conversationId, idempotencyKey, query }));
  }

  @Post('query/stream')
  @Operation({
    summary: "Ask a question, and stream the turn's events",
    description: 'The header `X-Turn-Id` names the turn, which goes on if the client leaves.',
    streams: TurnEvent,
    headers: IDEMPOTENCY_HEADER,
  })
  stream(
    @CurrentUser() user: Caller,
    @CurrentActor() actor: Actor,
    @Res() response: Response,
    @FoundId() conversationId: string,
    @Body({ schema: Question }) query: Question,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<void> {
    const turn = { actor, conversationId, idempotencyKey, query };
    return this.watcher.stream(user, actor, response, () => this.intake.accept(turn));
  }
}
