import { Body, Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import { Conversation, ConversationFields, ConversationQuery, type Page, pageOf } from '@toolyard/contracts';
import { CONVERSATION } from '../access/access.js';
import { type Actor, CurrentActor, FoundId, Requires } from '../access/decorators.js';
import { Operation } from '../http/operation.js';
import { Conversations } from './conversations.js';

@Controller('api/conversations')
export class ConversationsController {
  constructor(private readonly conversations: Conversations) {}

  @Requires('ask')
  @Post()
  @Operation({ summary: 'Start a conversation', status: 201, returns: Conversation })
  create(
    @CurrentActor() actor: Actor,
    @Body({ schema: ConversationFields }) fields: ConversationFields,
  ): Promise<Conversation> {
    return this.conversations.create(actor, fields);
  }

  @Requires('ask')
  @Get()
  @Operation({
    summary: 'List conversations, the newest or the last active first',
    returns: pageOf(Conversation),
  })
  list(
    @CurrentActor() actor: Actor,
    @Query({ schema: ConversationQuery }) page: ConversationQuery,
  ): Promise<Page<Conversation>> {
    return this.conversations.list(actor, page);
  }

  @Requires('ask', CONVERSATION)
  @Get(':id')
  @Operation({ summary: 'Get a conversation', returns: Conversation })
  get(@FoundId() id: string): Promise<Conversation> {
    return this.conversations.get(id);
  }

  @Requires('ask', CONVERSATION)
  @Patch(':id')
  @Operation({ summary: 'Rename a conversation', returns: Conversation })
  update(
    @FoundId() id: string,
    @Body({ schema: ConversationFields }) fields: ConversationFields,
  ): Promise<Conversation> {
    return this.conversations.update(id, fields);
  }

  @Requires('ask', CONVERSATION)
  @Delete(':id')
  @Operation({ summary: 'Cancel its turns, and delete a conversation with its documents', status: 204 })
  delete(@FoundId() id: string): Promise<void> {
    return this.conversations.delete(id);
  }
}
