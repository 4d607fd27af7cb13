import { Controller, Get, Post, Res } from '@nestjs/common';
import { generateMindmap } from '@toolyard/catalog/mindmap/generate-mindmap.tool';
import { Invocation, Mindmap } from '@toolyard/contracts';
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
import { LIBRARY } from '../libraries/libraries.js';
import { DirectCalls } from '../tools/direct-calls.js';
import { Mindmaps } from './mindmaps.js';

@Requires('ask', CONVERSATION)
@Controller('api/conversations/:id/mindmap')
export class MindmapController {
  constructor(private readonly mindmaps: Mindmaps) {}

  @Get()
  @Operation({ summary: "Get a conversation's latest mind map", returns: Mindmap })
  latest(@FoundId() id: string): Promise<Mindmap> {
    return this.mindmaps.latest(id);
  }
}

@Controller('api/libraries/:id/mindmap')
export class LibraryMindmapController {
  constructor(
    private readonly mindmaps: Mindmaps,
    private readonly calls: DirectCalls,
  ) {}

  @Requires('library.read', LIBRARY)
  @Get()
  @Operation({ summary: "Get a library's latest mind map", returns: Mindmap })
  latest(@FoundId() id: string): Promise<Mindmap> {
    return this.mindmaps.latest(id);
  }

  @Requires('library.write', LIBRARY)
  @Post()
  @Operation({
    summary: "Make a library's mind map",
    description: "It calls `generate_mindmap`, and waits. The tool's error is a 200 too.",
    returns: Invocation,
    headers: IDEMPOTENCY_HEADER,
  })
  make(
    @CurrentUser() caller: Caller,
    @CurrentActor() actor: Actor,
    @FoundId() library: string,
    @Res({ passthrough: true }) response: Response,
    @IdempotencyKey() idempotencyKey?: string,
  ): Promise<Invocation> {
    const call = { actor, toolName: generateMindmap.name, arguments: { library }, idempotencyKey };
    return this.calls.invoke(caller, response, call);
  }
}
