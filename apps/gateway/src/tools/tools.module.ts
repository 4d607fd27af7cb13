import { Module } from '@nestjs/common';
import { TurnsModule } from '@toolyard/turns';
import { StreamsModule } from '../streams/streams.module.js';
import { DirectCalls } from './direct-calls.js';
import { ToolsController } from './tools.controller.js';
import { UserTools } from './user-tools.js';

@Module({
  imports: [TurnsModule, StreamsModule],
  controllers: [ToolsController],
  providers: [UserTools, DirectCalls],
  exports: [UserTools, DirectCalls],
})
export class ToolsModule {}
