import { Module } from '@nestjs/common';
import { SourcesModule } from '@toolyard/sources';
import { SourcesController } from './sources.controller.js';

@Module({ imports: [SourcesModule], controllers: [SourcesController] })
export class SourceRoutesModule {}
