import { Module } from '@nestjs/common';
import { DocumentStoreModule } from '@toolyard/documents';
import { Models } from '@toolyard/llm';
import { serveTools } from '@toolyard/tool-runner';
import { DocumentChooser } from './choose-documents.js';
import { Languages } from './languages.js';
import { SavedMaps } from './saved-maps.js';

@Module({
  imports: [
    serveTools({
      queue: 'tools-mindmap',
      slots: 10,
      handlerFiles: import.meta.glob<object>('./**/*.handler.ts', { eager: true }),
      imports: [DocumentStoreModule],
      providers: [DocumentChooser, Languages, Models, SavedMaps],
    }),
  ],
})
export class MindmapWorkerModule {}
