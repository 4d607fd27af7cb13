import { provideChromium } from './browser.js';
import { build } from './build.js';
import { provideMariadb } from './mariadb.js';
import { shareServers } from './servers.js';

export default async function setup() {
  await provideChromium();
  await provideMariadb();
  build('server');
  return shareServers();
}
