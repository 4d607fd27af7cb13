import { Module } from '@nestjs/common';
import { TablesModule } from '@toolyard/tables';
import { TurnsModule } from '@toolyard/turns';
import { InvitationsController } from './invitations.controller.js';
import { Invitations } from './invitations.js';
import { MembersController } from './members.controller.js';
import { Members } from './members.js';
import { WorkspaceDeletion } from './workspace-deletion.js';
import { WorkspacesController } from './workspaces.controller.js';
import { Workspaces } from './workspaces.js';

@Module({
  imports: [TurnsModule, TablesModule],
  controllers: [WorkspacesController, MembersController, InvitationsController],
  providers: [Workspaces, Members, Invitations, WorkspaceDeletion],
  exports: [Members],
})
export class WorkspacesModule {}
