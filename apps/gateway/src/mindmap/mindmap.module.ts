import { Module } from '@nestjs/common';
import { ToolsModule } from '../tools/tools.module.js';
import { LibraryMindmapController, MindmapController } from './mindmap.controller.js';
import { Mindmaps } from './mindmaps.js';

@Module({
  imports: [ToolsModule],
  controllers: [MindmapController, LibraryMindmapController],
  providers: [Mindmaps],
})
export class MindmapModule {}
