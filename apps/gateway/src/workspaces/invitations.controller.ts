import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import {
  CreatedInvitation,
  Invitation,
  InvitationCode,
  InvitationPreview,
  NewInvitation,
  type Page,
  pageOf,
  PageQuery,
  SignedUp,
  SignUp,
  Workspace,
} from '@toolyard/contracts';
import { WORKSPACE } from '../access/access.js';
import {
  type Actor,
  type Caller,
  CurrentActor,
  CurrentUser,
  Public,
  Requires,
  SignedIn,
} from '../access/decorators.js';
import { Operation } from '../http/operation.js';
import { Invitations } from './invitations.js';

// A code travels in the body, because proxies log paths.
@Controller('api')
export class InvitationsController {
  constructor(private readonly invitations: Invitations) {}

  @Requires('member.manage', WORKSPACE)
  @Post('workspaces/:id/invitations')
  @Operation({ summary: 'Make an invitation link', status: 201, returns: CreatedInvitation })
  create(
    @CurrentActor() actor: Actor,
    @Body({ schema: NewInvitation }) wanted: NewInvitation,
  ): Promise<CreatedInvitation> {
    return this.invitations.create(actor, wanted);
  }

  @Requires('member.manage', WORKSPACE)
  @Get('workspaces/:id/invitations')
  @Operation({
    summary: 'List the invitations that can still be used, newest first',
    returns: pageOf(Invitation),
  })
  list(
    @CurrentActor() actor: Actor,
    @Query({ schema: PageQuery }) page: PageQuery,
  ): Promise<Page<Invitation>> {
    return this.invitations.list(actor, page);
  }

  @Requires('member.manage', WORKSPACE)
  @Delete('workspaces/:id/invitations/:invitation_id')
  @Operation({ summary: 'Revoke an invitation', status: 204 })
  revoke(@CurrentActor() actor: Actor, @Param('invitation_id') id: string): Promise<void> {
    return this.invitations.revoke(actor, id);
  }

  @Public()
  @Post('invitations/preview')
  @Operation({ summary: 'See what an invitation leads to', returns: InvitationPreview })
  preview(@Body({ schema: InvitationCode }) { code }: InvitationCode): Promise<InvitationPreview> {
    return this.invitations.preview(code);
  }

  @SignedIn()
  @Post('invitations/accept')
  @Operation({ summary: 'Join a workspace by an invitation', returns: Workspace })
  accept(
    @CurrentUser() user: Caller,
    @Body({ schema: InvitationCode }) { code }: InvitationCode,
  ): Promise<Workspace> {
    return this.invitations.accept(user, code);
  }

  @Public()
  @Post('invitations/sign-up')
  @Operation({
    summary: 'Join as a new user, by an invitation that has `sign_up`',
    status: 201,
    returns: SignedUp,
  })
  signUp(@Body({ schema: SignUp }) request: SignUp): Promise<SignedUp> {
    return this.invitations.signUp(request);
  }
}
