import { Module } from '@nestjs/common';
import { DocumentStoreModule } from '@toolyard/documents';
import { TurnsModule } from '@toolyard/turns';
import { DownloadsModule } from '../downloads/downloads.module.js';
import { UploadsModule } from '../uploads/uploads.module.js';
import { DocumentIntake } from './document-intake.js';
import { DocumentsController, LibraryDocumentsController } from './documents.controller.js';
import { LibraryWriter } from './library-writer.js';
import { Originals } from './originals.js';

@Module({
  imports: [DocumentStoreModule, DownloadsModule, TurnsModule, UploadsModule],
  controllers: [DocumentsController, LibraryDocumentsController],
  providers: [DocumentIntake, LibraryWriter, Originals],
})
export class DocumentsModule {}
