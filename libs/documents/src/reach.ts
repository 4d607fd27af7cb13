/** Whose documents a call may use: its workspace's libraries and its conversation's own. A `ToolContext` is one. */
export interface Reach {
  actor: { workspace_id: string };
  conversationId: string | null;
  /** All of the workspace's, if left out. */
  libraryIds?: string[];
}

/** The ids of the libraries within reach, as an array. `reachValues` gives its `$1` to `$3`. */
export const IN_REACH = `(ARRAY(
  SELECT id FROM libraries WHERE workspace_id = $1 AND name IS NOT NULL AND ($3::uuid[] IS NULL OR id = ANY($3))
) || $2::uuid[])`;

export function reachValues({ actor, conversationId, libraryIds }: Reach): unknown[] {
  return [actor.workspace_id, conversationId ? [conversationId] : [], libraryIds ?? null];
}

/** True of a row of `documents` that is to replace another, which answers until this one is completed. */
export const STANDS_BY = "(replaces IS NOT NULL AND status <> 'completed')";
