import { DIRECT_CALLS_WORKSPACE } from '@toolyard/turns';
import { resource } from '../access/access.js';

export const TABLE = resource('table', 'SELECT workspace_id FROM user_tables WHERE id = $1');

export const CHANGE = resource(
  'change',
  'SELECT workspace_id FROM table_changes c JOIN user_tables t ON t.id = table_id WHERE c.id = $1',
);

export const CALL = resource(
  'call',
  `SELECT coalesce((SELECT workspace_id FROM turns WHERE id = turn_id), (${DIRECT_CALLS_WORKSPACE})::uuid) AS workspace_id
   FROM tool_calls WHERE id = $1 AND user_id = $2`,
);
