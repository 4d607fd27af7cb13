import { Module } from '@nestjs/common';
import { TurnsModule } from '@toolyard/turns';
import { StreamsModule } from '../streams/streams.module.js';
import { AdminTurnsController } from './admin-turns.controller.js';
import { ConversationTurnsController } from './conversation-turns.controller.js';
import { FirstTurnsController } from './first-turns.controller.js';
import { TurnWatcher } from './turn-watcher.js';
import { TurnsController } from './turns.controller.js';

@Module({
  imports: [TurnsModule, StreamsModule],
  controllers: [FirstTurnsController, ConversationTurnsController, TurnsController, AdminTurnsController],
  providers: [TurnWatcher],
})
export class TurnRoutesModule {}
