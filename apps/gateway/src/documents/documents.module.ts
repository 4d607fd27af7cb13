import { Module } from '@nestjs/common';
import { DocumentStoreModule } from '@toolyard/documents';
import { TurnsModule } from '@toolyard/turns';
import { DownloadsModule } from '../downloads/downloads.module.js';
import { UploadsModule } from '../uploads/uploads.module.js';
import { DocumentIntake } from './document-intake.js';
import { DocumentsController } from './documents.controller.js';
import { Originals } from './originals.js';

@Module({
  imports: [DocumentStoreModule, DownloadsModule, TurnsModule, UploadsModule],
  controllers: [DocumentsController],
  providers: [DocumentIntake, Originals],
})
export class DocumentsModule {}
