import type { Workspace } from '@toolyard/client';
import type { Texts } from '../text/index.js';

export function nameOf({ personal, name }: Workspace, t: Texts): string {
  return personal ? t.workspaces.personal : name;
}
