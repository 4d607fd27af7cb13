import { Body, Controller, Get, Param, Patch, Post, Query, Res } from '@nestjs/common';
import {
  Invocation,
  InvokeRequest,
  type Page,
  pageOf,
  PageQuery,
  Tool,
  ToolPatch,
} from '@toolyard/contracts';
import type { Response } from 'express';
import { Access } from '../access/access.js';
import { type Actor, type Caller, CurrentActor, CurrentUser, Requires } from '../access/decorators.js';
import { IDEMPOTENCY_HEADER, IdempotencyKey } from '../http/idempotency-key.js';
import { Operation } from '../http/operation.js';
import { pageOfList } from '../http/paging.js';
import { DirectCalls } from './direct-calls.js';
import { UserTools } from './user-tools.js';

@Controller('api/tools')
export class ToolsController {
  constructor(
    private readonly tools: UserTools,
    private readonly calls: DirectCalls,
    private readonly access: Access,
  ) {}

  @Requires('ask')
  @Get()
  @Operation({ summary: 'List all tools', returns: pageOf(Tool) })
  async list(
    @CurrentActor() actor: Actor,
    @Query({ schema: PageQuery }) page: PageQuery,
  ): Promise<Page<Tool>> {
    return pageOfList(await this.tools.list(actor), page);
  }

  @Requires('ask')
  @Get('builtin')
  @Operation({ summary: 'List the built-in tools', returns: pageOf(Tool) })
  async builtin(
    @CurrentActor() actor: Actor,
    @Query({ schema: PageQuery }) page: PageQuery,
  ): Promise<Page<Tool>> {
    const builtin = (await this.tools.list(actor)).filter(({ source }) => source === 'builtin');
    return pageOfList(builtin, page);
  }

  @Requires('ask')
  @Patch(':name')
  @Operation({ summary: 'Switch a tool on or off for this user', returns: Tool })
  update(
    @CurrentActor() actor: Actor,
    @Param('name') name: string,
    @Body({ schema: ToolPatch }) { enabled }: ToolPatch,
  ): Promise<Tool> {
    return this.tools.setEnabled(actor, name, enabled);
  }

  @Requires('ask')
  @Post(':name/invoke')
  @Operation({
    summary: 'Call a tool without a model',
    description: "It passes the queue, checks and limits of a model's call. A tool's error is a 200 too.",
    returns: Invocation,
    headers: IDEMPOTENCY_HEADER,
  })
  async invoke(
    @CurrentUser() caller: Caller,
    @CurrentActor() byHeader: Actor,
    @Res({ passthrough: true }) response: Response,
    @Param('name') toolName: string,
    @Body({ schema: InvokeRequest }) { arguments: args, conversation_id, agent, timezone }: InvokeRequest,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<Invocation> {
    const actor = await this.access.inConversation(caller, byHeader, conversation_id);
    const call = {
      actor,
      agent,
      timezone,
      toolName,
      arguments: args,
      conversationId: conversation_id ?? undefined,
      idempotencyKey,
    };
    return this.calls.invoke(caller, response, call);
  }
}
