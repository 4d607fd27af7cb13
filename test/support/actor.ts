import type { Actor } from '@toolyard/access';

/** A user in their personal workspace. */
export function alone(userId: string): Actor {
  return { user_id: userId, external_id: null, workspace_id: userId, role: 'owner', attributes: {} };
}
