import type { TestProject } from 'vitest/node';
import { provideChromium } from './browser.js';
import { build } from './build.js';
import { provideMariadb } from './mariadb.js';
import { shareServers } from './servers.js';

export default async function setup({ vitest }: TestProject) {
  await provideChromium();
  await provideMariadb();
  build('server');
  // Its files start together, and would empty each other's build.
  if (vitest.state.getPaths().some((path) => path.includes('/test/console/'))) build('console');
  return shareServers();
}
