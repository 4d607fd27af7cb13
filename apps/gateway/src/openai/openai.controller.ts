import { Body, Controller, Get, Param, Post, Res } from '@nestjs/common';
import { Query } from '@toolyard/contracts';
import type { Response } from 'express';
import { z } from 'zod';
import { Access } from '../access/access.js';
import { type Actor, type Caller, CurrentActor, CurrentUser, Requires } from '../access/decorators.js';
import { Agents } from '../agents/agents.js';
import { parseInput } from '../http/input.js';
import { Operation } from '../http/operation.js';
import { Completions } from './completions.js';
import { ChatChunk, ChatCompletion, ChatModel, ChatModels, ChatRequest } from './format.js';
import { listModels, modelNotFound } from './models.js';

const ChatHeaders = z
  .object({
    'x-conversation-id': z.string().optional(),
    'x-approval': Query.shape.approval,
    'x-timezone': Query.shape.timezone,
  })
  .transform((headers) => ({
    conversationId: headers['x-conversation-id'] || undefined,
    approval: headers['x-approval'],
    timezone: headers['x-timezone'] || undefined,
  }));

@Requires('ask')
@Controller('v1')
export class OpenAiController {
  constructor(
    private readonly completions: Completions,
    private readonly agents: Agents,
    private readonly access: Access,
  ) {}

  @Get('models')
  @Operation({
    summary: "List the assistant, with tools and without, and the workspace's agents",
    returns: ChatModels,
  })
  async models(@CurrentActor() actor: Actor): Promise<ChatModels> {
    return { object: 'list', data: listModels(await this.agents.all(actor)) };
  }

  /** Some SDKs escape the slash in an agent's id, and some don't. */
  @Get('models/*id')
  @Operation({ summary: 'Get one of those models', returns: ChatModel })
  async model(@CurrentActor() actor: Actor, @Param('id') segments: string[]): Promise<ChatModel> {
    const model = listModels(await this.agents.all(actor)).find(({ id }) => id === segments.join('/'));
    if (!model) throw modelNotFound();
    return model;
  }

  @Post('chat/completions')
  @Operation({
    summary: "Run a turn in OpenAI's format",
    description: 'A stream ends with `data: [DONE]`. A disconnect cancels the turn.',
    returns: ChatCompletion,
    streams: ChatChunk,
    ignoresMedia: true,
    headers: {
      'X-Conversation-Id': 'A conversation whose documents the tools may use',
      'X-Approval': '`auto` lets writes run. Otherwise they are declined',
      'X-Timezone': "An IANA name such as `Asia/Shanghai`, for today's date",
    },
  })
  async complete(
    @CurrentUser() user: Caller,
    @CurrentActor() byHeader: Actor,
    @Res() response: Response,
    @Body({ schema: ChatRequest }) request: ChatRequest,
  ): Promise<void> {
    const options = parseInput(ChatHeaders, response.req.headers);
    const actor = await this.access.inConversation(user, byHeader, options.conversationId);
    return this.completions.answer(user, request, { ...options, actor }, response);
  }
}
