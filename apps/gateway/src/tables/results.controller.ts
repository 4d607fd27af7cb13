import { Controller, Get, Query, Res } from '@nestjs/common';
import { ExportQuery } from '@toolyard/contracts';
import type { Response } from 'express';
import { type Actor, CurrentActor, FoundId, Requires } from '../access/decorators.js';
import { Downloads } from '../downloads/downloads.js';
import { Disconnect } from '../http/disconnect.js';
import { Operation } from '../http/operation.js';
import { CALL } from './resources.js';
import { ResultExports } from './result-exports.js';

@Controller('api/calls')
export class ResultsController {
  constructor(
    private readonly results: ResultExports,
    private readonly downloads: Downloads,
  ) {}

  @Requires('table.read', CALL)
  @Get(':id/export')
  @Operation({
    summary: "Download a query's whole result",
    description: 'Runs the statement of a successful execute_sql call again, without its row limit.',
    produces: ['text/csv', 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet'],
  })
  export(
    @CurrentActor() actor: Actor,
    @FoundId() callId: string,
    @Query({ schema: ExportQuery }) { format }: ExportQuery,
    @Disconnect() gone: AbortSignal,
    @Res() response: Response,
  ): Promise<void> {
    return this.downloads.send(actor.user_id, response, (open) =>
      this.results.send({ actor, callId, format }, gone, open),
    );
  }
}
