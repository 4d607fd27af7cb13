import type { Role } from '@toolyard/contracts';
import { ApiError, notFound } from '@toolyard/platform';
import { may, type Permission, PERMISSIONS, roleTooLow } from './permissions.js';

/** What someone is told who lacks the permission. A role of null is no member. */
export function refusalOf(role: Role | null, permission: Permission): ApiError | undefined {
  if (!role) return notFound('workspace');
  if (may(role, permission)) return undefined;
  return new ApiError(403, 'forbidden', `This is not allowed. ${roleTooLow(role, PERMISSIONS[permission])}`);
}
