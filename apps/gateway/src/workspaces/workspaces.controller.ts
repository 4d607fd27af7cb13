import { Body, Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import { type Page, pageOf, PageQuery, Workspace, WorkspaceFields } from '@toolyard/contracts';
import { WORKSPACE } from '../access/access.js';
import {
  type Actor,
  type Caller,
  CurrentActor,
  CurrentUser,
  Requires,
  SignedIn,
} from '../access/decorators.js';
import { Operation } from '../http/operation.js';
import { WorkspaceDeletion } from './workspace-deletion.js';
import { Workspaces } from './workspaces.js';

@Controller('api/workspaces')
export class WorkspacesController {
  constructor(
    private readonly workspaces: Workspaces,
    private readonly deletion: WorkspaceDeletion,
  ) {}

  @SignedIn()
  @Post()
  @Operation({ summary: 'Create a workspace, and become its owner', status: 201, returns: Workspace })
  create(
    @CurrentUser() user: Caller,
    @Body({ schema: WorkspaceFields }) fields: WorkspaceFields,
  ): Promise<Workspace> {
    return this.workspaces.create(user, fields);
  }

  @SignedIn()
  @Get()
  @Operation({ summary: "List the user's workspaces, the default one first", returns: pageOf(Workspace) })
  list(@CurrentUser() user: Caller, @Query({ schema: PageQuery }) page: PageQuery): Promise<Page<Workspace>> {
    return this.workspaces.list(user, page);
  }

  @Requires('workspace.read', WORKSPACE)
  @Get(':id')
  @Operation({ summary: 'Get a workspace', returns: Workspace })
  get(@CurrentActor() actor: Actor): Promise<Workspace> {
    return this.workspaces.get(actor);
  }

  @Requires('workspace.update', WORKSPACE)
  @Patch(':id')
  @Operation({ summary: 'Rename a workspace', returns: Workspace })
  rename(
    @CurrentActor() actor: Actor,
    @Body({ schema: WorkspaceFields }) fields: WorkspaceFields,
  ): Promise<Workspace> {
    return this.workspaces.rename(actor, fields);
  }

  @Requires('workspace.delete', WORKSPACE)
  @Delete(':id')
  @Operation({
    summary: "Delete a workspace with all that it holds, its members' conversations included",
    status: 204,
  })
  delete(@CurrentActor() actor: Actor): Promise<void> {
    return this.deletion.delete(actor);
  }
}
