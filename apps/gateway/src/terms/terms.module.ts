import { Module } from '@nestjs/common';
import { StoreModule } from '@toolyard/store';
import { TermsController } from './terms.controller.js';
import { Terms } from './terms.js';

@Module({ imports: [StoreModule], controllers: [TermsController], providers: [Terms] })
export class TermsModule {}
