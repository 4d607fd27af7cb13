import { Body, Controller, Delete, Get, Patch, Post, Query, Res } from '@nestjs/common';
import { executeSql } from '@toolyard/catalog/sql/sql.tool';
import {
  Invocation,
  NewVerifiedQuery,
  type Page,
  pageOf,
  PageQuery,
  QueryRun,
  VerifiedQuery,
  VerifiedQueryPatch,
} from '@toolyard/contracts';
import type { Response } from 'express';
import { resource } from '../access/access.js';
import {
  type Actor,
  type Caller,
  CurrentActor,
  CurrentUser,
  FoundId,
  Requires,
} from '../access/decorators.js';
import { Operation } from '../http/operation.js';
import { pageOfList } from '../http/paging.js';
import { DirectCalls } from '../tools/direct-calls.js';
import { type RunSql, VerifiedQueries } from './verified-queries.js';

const QUERY = resource('verified query', 'SELECT workspace_id FROM verified_queries WHERE id = $1');

@Controller('api/queries')
export class QueriesController {
  constructor(
    private readonly queries: VerifiedQueries,
    private readonly calls: DirectCalls,
  ) {}

  @Requires('query.write')
  @Post()
  @Operation({
    summary: 'Vouch for a question and its SQL',
    description: "The SQL is run first. If it fails, the reply is 422 with `execute_sql`'s error.",
    status: 201,
    returns: VerifiedQuery,
  })
  create(
    @CurrentUser() caller: Caller,
    @CurrentActor() actor: Actor,
    @Res({ passthrough: true }) response: Response,
    @Body({ schema: NewVerifiedQuery }) query: NewVerifiedQuery,
  ): Promise<VerifiedQuery> {
    return this.queries.create(actor, query, this.runner(caller, actor, response));
  }

  @Requires('query.read')
  @Get()
  @Operation({ summary: 'List verified queries, oldest first', returns: pageOf(VerifiedQuery) })
  async list(
    @CurrentActor() actor: Actor,
    @Query({ schema: PageQuery }) page: PageQuery,
  ): Promise<Page<VerifiedQuery>> {
    return pageOfList(await this.queries.all(actor), page);
  }

  @Requires('query.read', QUERY)
  @Get(':id')
  @Operation({ summary: 'Get a verified query', returns: VerifiedQuery })
  get(@FoundId() id: string): Promise<VerifiedQuery> {
    return this.queries.get(id);
  }

  @Requires('query.write', QUERY)
  @Patch(':id')
  @Operation({
    summary: 'Change a verified query',
    description: 'New SQL, or a new source, is run first.',
    returns: VerifiedQuery,
  })
  update(
    @CurrentUser() caller: Caller,
    @CurrentActor() actor: Actor,
    @Res({ passthrough: true }) response: Response,
    @FoundId() id: string,
    @Body({ schema: VerifiedQueryPatch }) patch: VerifiedQueryPatch,
  ): Promise<VerifiedQuery> {
    return this.queries.update(actor, id, patch, this.runner(caller, actor, response));
  }

  @Requires('query.write', QUERY)
  @Delete(':id')
  @Operation({ summary: 'Delete a verified query', status: 204 })
  delete(@FoundId() id: string): Promise<void> {
    return this.queries.delete(id);
  }

  @Requires('query.read', QUERY)
  @Post(':id/run')
  @Operation({
    summary: 'Run a verified query, with no model',
    description: 'An error of the SQL is a 200 too.',
    returns: Invocation,
  })
  run(
    @CurrentUser() caller: Caller,
    @CurrentActor() actor: Actor,
    @Res({ passthrough: true }) response: Response,
    @FoundId() id: string,
    @Body({ schema: QueryRun }) { timezone }: QueryRun,
  ): Promise<Invocation> {
    return this.queries.run(id, this.runner(caller, actor, response, timezone));
  }

  private runner(caller: Caller, actor: Actor, response: Response, timezone?: string): RunSql {
    return (input) =>
      this.calls.invoke(caller, response, { actor, toolName: executeSql.name, arguments: input, timezone });
  }
}
