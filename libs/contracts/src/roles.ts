import { z } from 'zod';

/** A member's role in a workspace, lowest first. */
export const Role = z.enum(['viewer', 'editor', 'owner']);
export type Role = z.infer<typeof Role>;
