import { z } from 'zod';
import { Id, Text, Timestamp } from './common.js';
import { CreatedUser, NewUser } from './users.js';

/** From the lowest to the highest. */
export const Role = z.enum(['viewer', 'editor', 'owner']);
export type Role = z.infer<typeof Role>;

export const Workspace = z.object({
  id: Id,
  name: z.string(),
  role: Role.describe("The caller's"),
  personal: z.boolean().describe("The caller's own, which takes no members and can't be deleted"),
  external_id: z
    .string()
    .nullable()
    .describe('The value of `JWT_WORKSPACE_CLAIM`. Tokens alone decide who belongs to such a workspace'),
});
export type Workspace = z.infer<typeof Workspace>;

export const WorkspaceFields = z.object({ name: Text.trim().min(1).max(200) });
export type WorkspaceFields = z.infer<typeof WorkspaceFields>;

export const Member = z.object({ user_id: Id, name: z.string(), role: Role });
export type Member = z.infer<typeof Member>;

export const MemberFields = Member.pick({ role: true });
export type MemberFields = z.infer<typeof MemberFields>;

export const NewInvitation = z.object({
  role: Role.default('viewer'),
  max_uses: z.int().min(1).max(1000).default(1).describe('How many people may join by it'),
  expires_in_hours: z.int().min(1).max(720).default(168),
  sign_up: z
    .boolean()
    .optional()
    .describe('Whether it gives an account to someone who has none. By default, whether you may allow that'),
});
export type NewInvitation = z.infer<typeof NewInvitation>;

export const Invitation = z.object({
  id: Id,
  role: Role,
  invited_by: z.string().describe("Its maker's name"),
  sign_up: z.boolean().describe('Whether it gives an account to someone who has none'),
  uses: z.int(),
  max_uses: z.int(),
  created_at: Timestamp,
  expires_at: Timestamp,
});
export type Invitation = z.infer<typeof Invitation>;

export const CreatedInvitation = Invitation.extend({
  code: z.string().describe('Shown once. The link is `/#invite=CODE`'),
  link: z.string().nullable().describe('The whole link, if `PUBLIC_URL` is set'),
});
export type CreatedInvitation = z.infer<typeof CreatedInvitation>;

export const InvitationCode = z.object({ code: z.string().trim() });
export type InvitationCode = z.infer<typeof InvitationCode>;

export const InvitationPreview = Invitation.pick({
  role: true,
  invited_by: true,
  sign_up: true,
  expires_at: true,
}).extend({ workspace_name: z.string() });
export type InvitationPreview = z.infer<typeof InvitationPreview>;

export const SignUp = InvitationCode.extend({ name: NewUser.shape.name });
export type SignUp = z.infer<typeof SignUp>;

export const SignedUp = z.object({ user: CreatedUser, workspace: Workspace });
export type SignedUp = z.infer<typeof SignedUp>;
