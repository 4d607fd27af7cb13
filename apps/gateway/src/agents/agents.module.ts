import { Module } from '@nestjs/common';
import { TurnsModule } from '@toolyard/turns';
import { AgentChoices } from './agent-choices.js';
import { AgentsController } from './agents.controller.js';
import { Agents } from './agents.js';

@Module({
  imports: [TurnsModule],
  controllers: [AgentsController],
  providers: [Agents, AgentChoices],
  exports: [Agents],
})
export class AgentsModule {}
