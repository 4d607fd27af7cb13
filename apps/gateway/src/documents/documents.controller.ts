import { Body, Controller, Delete, Get, Param, Post, Query, Req, Res } from '@nestjs/common';
import { Attachment, Document, Graph, GraphQuery, type Page, pageOf, PageQuery } from '@toolyard/contracts';
import { DocumentRecords, GraphView } from '@toolyard/documents';
import type { Request, Response } from 'express';
import { CONVERSATION } from '../access/access.js';
import { type Actor, CurrentActor, FoundId, Requires } from '../access/decorators.js';
import { isMultipart } from '../http/json-body.js';
import { Operation } from '../http/operation.js';
import { AddedDocuments, DocumentIntake, UploadFields } from './document-intake.js';
import { Originals } from './originals.js';

@Requires('ask', CONVERSATION)
@Controller('api/conversations/:id')
export class DocumentsController {
  constructor(
    private readonly intake: DocumentIntake,
    private readonly records: DocumentRecords,
    private readonly graph: GraphView,
    private readonly originals: Originals,
  ) {}

  @Post('documents')
  @Operation({
    summary: "Upload documents, or attach them from the user's other conversations",
    description: 'They are read in the background. Follow `document_status` events, or list them.',
    status: 202,
    upload: { files: 'many', fields: UploadFields },
    returns: AddedDocuments,
  })
  add(
    @CurrentActor() actor: Actor,
    @FoundId() id: string,
    @Req() request: Request,
    @Body({ schema: Attachment }) { file_ids }: Attachment,
  ): Promise<AddedDocuments> {
    const target = { actor, conversationId: id };
    return isMultipart(request) ? this.intake.upload(target, request) : this.intake.attach(target, file_ids);
  }

  @Get('documents')
  @Operation({ summary: "List a conversation's documents, oldest first", returns: pageOf(Document) })
  list(@FoundId() id: string, @Query({ schema: PageQuery }) page: PageQuery): Promise<Page<Document>> {
    return this.records.page(id, page);
  }

  @Get('documents/:file_id/file')
  @Operation({ summary: 'Download a document as it was uploaded', produces: ['application/octet-stream'] })
  async download(
    @CurrentActor() actor: Actor,
    @FoundId() id: string,
    @Param('file_id') fileId: string,
    @Res() response: Response,
  ): Promise<void> {
    await this.originals.send(actor.user_id, id, fileId, response);
  }

  @Delete('documents/:file_id')
  @Operation({ summary: 'Delete a document and all that came from it', status: 204 })
  async delete(@FoundId() id: string, @Param('file_id') fileId: string): Promise<void> {
    await this.intake.remove(id, fileId);
  }

  @Get('graph')
  @Operation({
    summary: "Browse the entities and relationships of a conversation's documents",
    returns: Graph,
  })
  browse(@FoundId() id: string, @Query({ schema: GraphQuery }) query: GraphQuery): Promise<Graph> {
    return this.graph.browse(id, query);
  }
}
