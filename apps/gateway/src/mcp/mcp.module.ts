import { Module } from '@nestjs/common';
import { TurnsModule } from '@toolyard/turns';
import { AccessModule } from '../access/access.module.js';
import { StreamsModule } from '../streams/streams.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { McpEndpoint } from './mcp-endpoint.js';
import { McpController } from './mcp.controller.js';

@Module({
  imports: [TurnsModule, AccessModule, StreamsModule, ToolsModule],
  controllers: [McpController],
  providers: [McpEndpoint],
})
export class McpModule {}
