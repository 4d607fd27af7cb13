import { Module } from '@nestjs/common';
import { TurnsModule } from '@toolyard/turns';
import { ConversationsController } from './conversations.controller.js';
import { Conversations } from './conversations.js';

@Module({
  imports: [TurnsModule],
  controllers: [ConversationsController],
  providers: [Conversations],
})
export class ConversationsModule {}
