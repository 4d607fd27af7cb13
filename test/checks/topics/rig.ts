import { afterAll, beforeAll, expect, vi } from 'vitest';
import { SALES, sql } from '../../gateway/support.js';
import { bodyOf, type Caller } from '../../support/caller.js';
import { type Cluster, startCluster } from '../../support/cluster.js';
import { type Script, ScriptedModel } from '../../support/scripted-model.js';
import { LOCAL_SOURCES } from '../../support/source-databases.js';

export const BY_REGION = 'SELECT region, sum(amount) AS total FROM sales GROUP BY 1 ORDER BY 2 DESC';
export const TOTAL = 'SELECT sum(amount) FROM sales';

export let model: ScriptedModel;
export let cluster: Cluster;

beforeAll(async () => {
  model = await ScriptedModel.start();
  const endpoint = { base_url: model.url, api_key: 'sk-scripted-key' };
  cluster = await startCluster({
    processes: [['gateway', 'sql-worker', 'graph-worker'], ['orchestrator']],
    config: {
      models: {
        large: { ...endpoint, model: 'large' },
        small: { ...endpoint, model: 'small', fallback: 'large' },
      },
    },
    // With so few slots, an evaluation that held one while it waited would starve its own turns.
    env: { ...LOCAL_SOURCES, RATE_LIMITS: 'off', GRAPH_EXTRACTION: 'rules', CONCURRENCY: 'turns=2' },
  });
});

afterAll(async () => {
  await cluster?.stop();
  await model.stop();
});

/** A workspace with the table `sales`: North has 15 and South 7. */
export async function createTeam() {
  const [founder, guest] = await Promise.all([
    cluster.createUser({ name: 'Olga' }),
    cluster.createUser({ name: 'Vik' }),
  ]);
  const { id } = bodyOf(await founder.post('/api/workspaces', { name: 'Finance' }));
  const setRole = async (role: string) =>
    bodyOf(await founder.request('PUT', `/api/workspaces/${id}/members/${guest.id}`, { role }));
  await setRole('viewer');
  const owner = founder.in(id);
  return { owner, member: guest.in(id), setRole, table: await owner.importTable('sales.csv', SALES) };
}

/** Runs the statement that is given for the question, and then gives the answer. */
export function answering(statements: Record<string, string>, answer = 'Done.'): Script {
  return ({ query, round }) =>
    round === 1 && statements[query] ? { calls: [sql(statements[query])] } : answer;
}

export async function verify(editor: Caller, question: string, statement: string, source?: string) {
  return bodyOf(await editor.post('/api/queries', { question, sql: statement, source }));
}

export function ended(editor: Caller, { id }: { id: string }) {
  return vi.waitFor(
    async () => {
      const evaluation = bodyOf(await editor.get(`/api/evaluations/${id}`));
      expect(evaluation.status).not.toBe('running');
      return evaluation;
    },
    { timeout: 55_000, interval: 200 },
  );
}
