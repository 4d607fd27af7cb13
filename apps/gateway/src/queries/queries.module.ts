import { Module } from '@nestjs/common';
import { WorkspaceData } from '@toolyard/context';
import { StoreModule } from '@toolyard/store';
import { ToolsModule } from '../tools/tools.module.js';
import { QueriesController } from './queries.controller.js';
import { VerifiedQueries } from './verified-queries.js';

@Module({
  imports: [StoreModule, ToolsModule],
  controllers: [QueriesController],
  providers: [WorkspaceData, VerifiedQueries],
  exports: [WorkspaceData],
})
export class QueriesModule {}
