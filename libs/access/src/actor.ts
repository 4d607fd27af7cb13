import { Role } from '@toolyard/contracts';
import { z } from 'zod';

/** Who acts, in which workspace, and in what role. */
export const Actor = z.strictObject({
  user_id: z.string(),
  /** The `sub` of the user's JWTs. */
  external_id: z.string().nullable(),
  workspace_id: z.string(),
  role: Role,
  /** From the claims that JWT_ATTRIBUTE_CLAIMS names. */
  attributes: z.record(z.string(), z.string()),
});
export type Actor = z.infer<typeof Actor>;
