import { afterAll, beforeAll } from 'vitest';
import type { Caller } from '../../support/caller.js';
import { type Cluster, startCluster } from '../../support/cluster.js';
import { Library, samples } from '../library.js';

export const HANDBOOK = samples('handbook.md');
export const REVIEW = samples('annual-review.pdf');

export let cluster: Cluster;
export let user: Caller;
export let library: Library;

beforeAll(async () => {
  cluster = await startCluster({
    processes: [['gateway', 'orchestrator'], ['graph-worker']],
    env: { RATE_LIMITS: 'off', MAX_DOCUMENT_MB: '1', MAX_DOCUMENTS: '8' },
  });
  user = await cluster.createUser();
  library = await Library.of(user, { ...HANDBOOK, ...REVIEW, ...samples('供应商手册.md') });
});
afterAll(() => cluster.stop());
