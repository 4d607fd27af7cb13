import { Role } from '@toolyard/contracts';
import { z } from 'zod';
import type { Actor } from './actor.js';
import { lowerRole } from './permissions.js';
import type { TurnPlan } from './turn-plan.js';

/** What may have changed about a plan's actor since it was made. */
export const Standing = z.object({
  /** Null once they are no member. */
  role: Role.nullable(),
  workspace_external_id: z.string().nullable(),
  disabled_tools: z.array(z.string()),
});
export type Standing = z.infer<typeof Standing>;

/** A subquery for a `Standing`, given the SQL of the two ids. */
export function standingSql(userId: string, workspaceId: string): string {
  return `(SELECT json_build_object(
      'role', (SELECT role FROM members WHERE members.workspace_id = ${workspaceId} AND members.user_id = users.id),
      'workspace_external_id', (SELECT external_id FROM workspaces WHERE workspaces.id = ${workspaceId}),
      'disabled_tools', disabled_tools
    ) FROM users WHERE users.id = ${userId})`;
}

/** What a plan still allows. */
export interface Grant {
  actor: Actor;
  workspaceExternalId: string | null;
  /** All, if left out. */
  tools?: string[];
  /** The tools that the user has switched off. */
  disabledTools: string[];
}

export const NOT_A_MEMBER = 'The user is no longer a member of this workspace.';

/** A plan only narrows: a demotion counts at once, and a promotion from the next turn on. */
export function grantOf(
  { actor, tools, mode }: TurnPlan,
  { role, workspace_external_id, disabled_tools }: Standing,
): Grant | undefined {
  if (!role) return undefined;
  return {
    actor: { ...actor, role: lowerRole(actor.role, role) },
    workspaceExternalId: workspace_external_id,
    tools: mode === 'simple' ? [] : tools,
    disabledTools: disabled_tools,
  };
}
