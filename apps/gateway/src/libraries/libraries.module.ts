import { Module } from '@nestjs/common';
import { TurnsModule } from '@toolyard/turns';
import { LibrariesController } from './libraries.controller.js';
import { Libraries } from './libraries.js';

@Module({ imports: [TurnsModule], controllers: [LibrariesController], providers: [Libraries] })
export class LibrariesModule {}
