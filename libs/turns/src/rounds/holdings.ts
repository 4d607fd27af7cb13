import { Material } from '@toolyard/catalog';
import { z } from 'zod';

/** Whether a turn has each kind of thing that tools work on. */
export const Holdings = z.record(Material, z.boolean());
export type Holdings = z.infer<typeof Holdings>;

const HAS_SOURCES = `EXISTS (
  SELECT FROM sources WHERE workspace_id = turn.workspace_id AND coalesce(turn.plan->'source_ids' ? id::text, true))`;

/** Each is a condition on a row of `turns` named `turn`. */
const HAS: Record<Material, string> = {
  documents: `EXISTS (SELECT FROM documents WHERE status <> 'failed' AND library_id = ANY(turn.conversation_id || ARRAY(
    SELECT id FROM libraries WHERE workspace_id = turn.workspace_id AND name IS NOT NULL
      AND coalesce(turn.plan->'library_ids' ? id::text, true)
  )))`,
  tables: `(EXISTS (SELECT FROM user_tables WHERE workspace_id = turn.workspace_id) OR ${HAS_SOURCES})`,
  sources: HAS_SOURCES,
  writable_tables: 'EXISTS (SELECT FROM user_tables WHERE workspace_id = turn.workspace_id AND is_writable)',
  images: `EXISTS (
    SELECT FROM images JOIN files USING (id) WHERE user_id = turn.user_id AND workspace_id = turn.workspace_id)`,
};

export const HOLDINGS_SQL = `json_build_object(${Material.options.map((material) => `'${material}', ${HAS[material]}`).join(', ')})`;
