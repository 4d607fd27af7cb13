import { Module } from '@nestjs/common';
import { TurnsModule } from '@toolyard/turns';
import { AgentsModule } from '../agents/agents.module.js';
import { StreamsModule } from '../streams/streams.module.js';
import { ChatTurns } from './chat-turns.js';
import { Completions } from './completions.js';
import { OpenAiController } from './openai.controller.js';

@Module({
  imports: [AgentsModule, TurnsModule, StreamsModule],
  controllers: [OpenAiController],
  providers: [ChatTurns, Completions],
})
export class OpenAiModule {}
