import { Controller, Get } from '@nestjs/common';
import { Mindmap } from '@toolyard/contracts';
import { CONVERSATION } from '../access/access.js';
import { FoundId, Requires } from '../access/decorators.js';
import { Operation } from '../http/operation.js';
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
