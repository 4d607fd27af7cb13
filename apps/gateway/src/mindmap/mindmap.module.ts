import { Module } from '@nestjs/common';
import { MindmapController } from './mindmap.controller.js';
import { Mindmaps } from './mindmaps.js';

@Module({ controllers: [MindmapController], providers: [Mindmaps] })
export class MindmapModule {}
