import { resource } from '../access/access.js';

export const TABLE = resource('table', 'SELECT workspace_id FROM user_tables WHERE id = $1');

export const CHANGE = resource(
  'change',
  'SELECT workspace_id FROM table_changes c JOIN user_tables t ON t.id = table_id WHERE c.id = $1',
);
