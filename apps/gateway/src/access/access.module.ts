import { Global, Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { MessagingModule } from '@toolyard/messaging';
import { Access } from './access.js';
import { AccessGuard } from './access.guard.js';
import { Authenticator } from './authenticator.js';
import { Jwts } from './jwts.js';
import { RequestLimit } from './request-limit.js';

@Global()
@Module({
  imports: [MessagingModule],
  providers: [Access, Authenticator, Jwts, RequestLimit, { provide: APP_GUARD, useClass: AccessGuard }],
  exports: [Access, Authenticator, RequestLimit],
})
export class AccessModule {}
