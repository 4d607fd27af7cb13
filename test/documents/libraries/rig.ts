import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import type { Caller } from '../../support/caller.js';
import { type Cluster, startCluster } from '../../support/cluster.js';
import { Hold, type ModelRequest, ScriptedModel } from '../../support/scripted-model.js';

export let model: ScriptedModel;
export let cluster: Cluster;

const holds = new Map<string, Hold>();
const isExtraction = ({ query }: ModelRequest) => query.startsWith('<passage>');

beforeAll(async () => {
  model = await ScriptedModel.start();
  cluster = await startCluster({
    processes: [['gateway', 'orchestrator', 'graph-worker', 'mindmap-worker']],
    env: {
      ...model.env,
      EMBEDDING_MODEL: 'embedder',
      RATE_LIMITS: 'off',
      MAX_DOCUMENTS: '60',
      MAX_DOCUMENT_MB: '1',
    },
  });
});
afterAll(() => Promise.all([cluster.stop(), model.stop()]));

// A turn searches for its question and repeats what it found. A mind map repeats its document's last line.
beforeEach(() => {
  holds.clear();
  model.requests.length = model.embeddingRequests.length = 0;
  model.embed = (texts) =>
    texts.map((text) => (/holiday|leave/i.test(text) ? [1, 0] : text.includes('\n') ? [0, 1] : [0, -1]));
  model.script = (request) => {
    const { query, round, results, tools } = request;
    if (isExtraction(request)) {
      const waits = [...holds].flatMap(([words, hold]) => (query.includes(words) ? [hold] : []));
      return { text: [...waits, '{"entities": [], "relationships": []}'] };
    }
    if (tools.length === 0)
      return `# Map\n## ${query
        .trim()
        .split('\n')
        .findLast((line) => !line.startsWith('<'))}\n`;
    if (!tools.includes('query_knowledge_graph')) return 'No documents.';
    const call =
      query === 'Map it'
        ? { name: 'generate_mindmap' }
        : { name: 'query_knowledge_graph', arguments: { query } };
    return round === 1 ? { calls: [call] } : JSON.stringify(results);
  };
});

/** Keeps a document with these words `processing` until it is released. */
export function holdReading(words: string) {
  holds.set(words, new Hold());
  return holds.get(words)!;
}

export const extractions = () => model.requests.filter(isExtraction).length;

export async function team() {
  const id = randomUUID();
  await cluster.sql("INSERT INTO workspaces (id, name) VALUES ($1, 'Team')", [id]);
  const join = async (role: string) => {
    const user = await cluster.createUser();
    await cluster.sql('INSERT INTO members (workspace_id, user_id, role) VALUES ($1, $2, $3)', [
      id,
      user.id,
      role,
    ]);
    return user.in(id);
  };
  const [owner, editor, viewer] = await Promise.all([join('owner'), join('editor'), join('viewer')]);
  return { owner, editor, viewer };
}

/** With no conversation, unless one is given. */
export async function search(
  user: Caller,
  query: string,
  { mode = 'mix', conversation = undefined as string | undefined } = {},
) {
  const result = await user.invoke('query_knowledge_graph', { query, mode }, conversation);
  const passages: any[] = result.raw_data?.chunks ?? [];
  return { ...result, passages, text: passages.map(({ content }) => content).join('\n') };
}

export const leave = (days: number) => ({ 'leave.md': `# Leave\n\nEveryone has ${days} days of leave.` });
