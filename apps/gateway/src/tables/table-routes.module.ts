import { Module } from '@nestjs/common';
import { MessagingModule } from '@toolyard/messaging';
import { StoreModule } from '@toolyard/store';
import { TableContents, TablesModule } from '@toolyard/tables';
import { WorkModule } from '@toolyard/work';
import { DownloadsModule } from '../downloads/downloads.module.js';
import { UploadsModule } from '../uploads/uploads.module.js';
import { AwaitedWork } from './awaited-work.js';
import { ResultExports } from './result-exports.js';
import { ResultsController } from './results.controller.js';
import { TableImports } from './table-imports.js';
import { TablesController } from './tables.controller.js';

@Module({
  imports: [DownloadsModule, MessagingModule, StoreModule, TablesModule, UploadsModule, WorkModule],
  controllers: [TablesController, ResultsController],
  providers: [AwaitedWork, ResultExports, TableImports, TableContents],
})
export class TableRoutesModule {}
