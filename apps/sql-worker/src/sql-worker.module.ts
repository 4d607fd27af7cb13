import { Module } from '@nestjs/common';
import { StorageQuota, TablesModule } from '@toolyard/tables';
import { serveTools } from '@toolyard/tool-runner';
import { TenantPool } from './connections/tenant-pool.js';
import { Guard } from './guard/guard.js';
import { ImportsModule } from './imports/imports.module.js';
import { ProfileSchedule } from './profile-schedule.js';
import { Diagnoser } from './statements/diagnoser.js';
import { Reader } from './statements/reader.js';
import { Writer } from './statements/writer.js';

@Module({
  imports: [
    serveTools({
      queue: 'tools-sql',
      // A call holds its connection for only a part of its time.
      slots: ({ env }) => 4 * env.TENANT_POOL_SIZE,
      handlerFiles: import.meta.glob('./**/*.handler.ts', { eager: true }),
      imports: [TablesModule],
      providers: [TenantPool, Guard, Diagnoser, Reader, Writer, StorageQuota, ProfileSchedule],
    }),
    ImportsModule,
  ],
})
export class SqlWorkerModule {}
