import { Module } from '@nestjs/common';
import { StoreModule } from '@toolyard/store';
import { Chunks } from './chunks.js';
import { DocumentRecords } from './document-records.js';
import { GraphView } from './graph-view.js';
import { NewerVersions } from './newer-versions.js';
import { Snapshots } from './snapshots.js';

@Module({
  imports: [StoreModule],
  providers: [Chunks, DocumentRecords, GraphView, NewerVersions, Snapshots],
  exports: [Chunks, DocumentRecords, GraphView, NewerVersions, Snapshots],
})
export class DocumentStoreModule {}
