import { Module } from '@nestjs/common';
import { StoreModule } from '@toolyard/store';
import { Changes } from './changes.js';
import { Profiler } from './profiles/profiler.js';
import { TableLocks } from './table-locks.js';
import { Tables } from './tables.js';
import { Tenants } from './tenants.js';

@Module({
  imports: [StoreModule],
  providers: [Tenants, TableLocks, Tables, Changes, Profiler],
  exports: [Tenants, Tables, Changes, Profiler],
})
export class TablesModule {}
