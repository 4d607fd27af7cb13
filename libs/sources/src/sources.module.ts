import { Module } from '@nestjs/common';
import { StoreModule } from '@toolyard/store';
import { CatalogueReader } from './catalogue-reader.js';
import { Dialer } from './dialer.js';
import { Sources } from './sources.js';

@Module({ imports: [StoreModule], providers: [Dialer, CatalogueReader, Sources], exports: [Dialer, Sources] })
export class SourcesModule {}
