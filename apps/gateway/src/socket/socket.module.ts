import { Module } from '@nestjs/common';
import { TurnsModule } from '@toolyard/turns';
import { AccessModule } from '../access/access.module.js';
import { StreamsModule } from '../streams/streams.module.js';
import { SocketController } from './socket.controller.js';
import { SocketRequests } from './socket-requests.js';
import { SocketServer } from './socket-server.js';

@Module({
  imports: [TurnsModule, AccessModule, StreamsModule],
  controllers: [SocketController],
  providers: [SocketServer, SocketRequests],
})
export class SocketModule {}
