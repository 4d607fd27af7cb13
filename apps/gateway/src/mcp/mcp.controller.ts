import { Controller, Delete, Get, Post, Query, Req, Res } from '@nestjs/common';
import { InvokeRequest, JsonObject } from '@toolyard/contracts';
import { ApiError } from '@toolyard/platform';
import type { Request, Response } from 'express';
import type { z } from 'zod';
import { type Actor, type Caller, CurrentActor, CurrentUser, Requires } from '../access/decorators.js';
import { Operation } from '../http/operation.js';
import { McpEndpoint } from './mcp-endpoint.js';

const McpQuery = InvokeRequest.pick({ agent: true });

/** Clients learn from the 405 that there is no standing stream, and no session to end. */
function postOnly(response: Response): ApiError {
  response.set('Allow', 'POST');
  return new ApiError(405, 'method_not_allowed', 'This MCP server keeps no sessions, and takes only POST.');
}

@Requires('ask')
@Controller('mcp')
export class McpController {
  constructor(private readonly endpoint: McpEndpoint) {}

  @Post()
  @Operation({
    summary: "The user's enabled tools, as an MCP server",
    description: 'JSON-RPC over streamable HTTP, without sessions.',
    takes: JsonObject,
    returns: JsonObject,
    streams: JsonObject,
    headers: { 'X-Conversation-Id': 'A conversation whose documents the tools may use' },
  })
  message(
    @CurrentUser() user: Caller,
    @CurrentActor() actor: Actor,
    @Query({ schema: McpQuery }) { agent }: z.infer<typeof McpQuery>,
    @Req() request: Request,
    @Res() response: Response,
  ): Promise<void> {
    return this.endpoint.serve(user, actor, agent, request, response);
  }

  @Get()
  listen(@Res() response: Response): never {
    throw postOnly(response);
  }

  @Delete()
  endSession(@Res() response: Response): never {
    throw postOnly(response);
  }
}
