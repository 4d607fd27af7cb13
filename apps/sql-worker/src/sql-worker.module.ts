import { Module } from '@nestjs/common';
import { WorkspaceData } from '@toolyard/context';
import { MessagingModule } from '@toolyard/messaging';
import { SourcesModule } from '@toolyard/sources';
import { StorageQuota, TablesModule } from '@toolyard/tables';
import { serveTools } from '@toolyard/tool-runner';
import { TenantPool } from './connections/tenant-pool.js';
import { ExportWork } from './exports/export-work.js';
import { Exporter } from './exports/exporter.js';
import { Guard } from './guard/guard.js';
import { Hints } from './hints/hints.js';
import { ImportsModule } from './imports/imports.module.js';
import { ProfileSchedule } from './profile-schedule.js';
import { SourceCatalogues } from './sources/source-catalogues.js';
import { SourcePools, sqlSlots } from './sources/source-pools.js';
import { SourceRefresher } from './sources/source-refresher.js';
import { SqlSources } from './sources/sql-sources.js';
import { Diagnoser } from './statements/diagnoser.js';
import { Reader } from './statements/reader.js';
import { Writer } from './statements/writer.js';

@Module({
  imports: [
    serveTools({
      queue: 'tools-sql',
      slots: sqlSlots,
      handlerFiles: import.meta.glob('./**/*.handler.ts', { eager: true }),
      imports: [MessagingModule, SourcesModule, TablesModule],
      providers: [
        Exporter,
        ExportWork,
        TenantPool,
        Guard,
        Diagnoser,
        Reader,
        Writer,
        StorageQuota,
        ProfileSchedule,
        SqlSources,
        Hints,
        SourceCatalogues,
        SourcePools,
        SourceRefresher,
        WorkspaceData,
      ],
    }),
    ImportsModule,
  ],
})
export class SqlWorkerModule {}
