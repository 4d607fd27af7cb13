import { Controller, Get, Param, Post, Query } from '@nestjs/common';
import { Change, type Page, pageOf, PageQuery, Undone } from '@toolyard/contracts';
import { Changes } from '@toolyard/tables';
import { type Actor, CurrentActor, Requires } from '../access/decorators.js';
import { Operation } from '../http/operation.js';
import { pageById } from '../http/paging.js';
import { CHANGE, TABLE } from '../tables/resources.js';

@Controller('api')
export class ChangesController {
  constructor(private readonly changes: Changes) {}

  @Requires('table.read', TABLE)
  @Get('tables/:id/changes')
  @Operation({ summary: "List a table's changes, newest first", returns: pageOf(Change) })
  list(
    @CurrentActor() actor: Actor,
    @Param('id') tableId: string,
    @Query({ schema: PageQuery }) page: PageQuery,
  ): Promise<Page<Change>> {
    return pageById(page, (before, count) => this.changes.list(actor.workspace_id, tableId, before, count));
  }

  @Requires('table.read', CHANGE)
  @Get('changes/:id')
  @Operation({ summary: 'Get a change', returns: Change })
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<Change> {
    return this.changes.get(actor.workspace_id, id);
  }

  @Requires('table.write', CHANGE)
  @Post('changes/:id/undo')
  @Operation({ summary: 'Undo a change, unless its rows have changed since', returns: Undone })
  undo(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<Undone> {
    return this.changes.undo(actor, id);
  }
}
