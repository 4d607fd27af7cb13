import { setImmediate } from 'node:timers/promises';
import { writer } from '../documents/invented-text.js';
import { Library } from '../documents/library.js';
import type { Caller } from '../support/caller.js';
import { type Cluster, startCluster } from '../support/cluster.js';
import type { Env } from '../support/role-process.js';
import { ScriptedModel } from '../support/scripted-model.js';
import { metric } from './rig.js';

const SIZES = [10_000, 100_000];
const SECTIONS_PER_FILE = 100;
const QUERIES = 40;
const DIMENSIONS = 1024;
const MAX_RATIO = 3;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;
const noise = (length: number) => Array.from({ length }, () => (Math.random() - 0.5) / 9);

async function ingest(user: Caller, chunks: number) {
  const { section } = writer(chunks);
  const files: Record<string, string> = {};
  for (let i = 0; i < chunks / SECTIONS_PER_FILE; i++) {
    files[`${i}.md`] = Array.from({ length: SECTIONS_PER_FILE }, section).join('');
    // Busy for seconds on end, we would miss that the gateway has closed an idle connection.
    await setImmediate();
  }
  return Library.of(user, files);
}

/** Each chunk gets its own stretch of one long random vector. Asking a model for them would take most of the run. */
async function addVectors(cluster: Cluster) {
  const pool = Buffer.from(Float32Array.from(noise(2 * SIZES[1]!)).buffer);
  await cluster.sql(
    `INSERT INTO embeddings (file_id, model, digest, vector)
     SELECT file_id, 'embedder', digest, substring($1::bytea FROM 4 * (row_number() OVER ())::int + 1 FOR $2)
     FROM chunks JOIN documents d ON d.number = document`,
    [pool, 4 * DIMENSIONS],
  );
  // Otherwise the worker reads a document again every second, and each search meets a changed index.
  await cluster.sql("UPDATE documents SET embedder = 'embedder', enriched_chunks = chunk_count");
}

/** On a fresh worker. No question is asked twice in one mode, and the sizes take turns, so that both meet the same load. */
async function measure(cluster: Cluster, libraries: Library[], env: Env, mode: string, queries = QUERIES) {
  const worker = cluster.process('graph-worker');
  await worker.restart(env);
  const resident = async () => (await metric(worker, 'process_resident_memory_bytes')) / 2 ** 20;
  const idle = await resident();
  let peak = idle;
  const { question } = writer(7);
  const times = libraries.map((): number[] => []);
  for (let i = 0; i < queries; i++) {
    const query = question();
    for (const [size, library] of libraries.entries()) {
      const start = performance.now();
      const { status, message } = await library.query(query, mode);
      if (status !== 'success') throw new Error(message);
      times[size]!.push(performance.now() - start);
    }
    peak = Math.max(peak, await resident());
  }
  const [small = 0, large = 0] = times.map(median);
  return {
    ratio: Number((large / small).toFixed(1)),
    'ms at 10,000': Math.round(small),
    'ms at 100,000': Math.round(large),
    'first over median': Math.round(times[1]![0]! / large),
    'MB added': Math.round(peak - idle),
  };
}

export default async function benchmarkRetrieval(): Promise<boolean> {
  const model = await ScriptedModel.start();
  model.embed = (texts) => texts.map(() => noise(DIMENSIONS));
  const cluster = await startCluster({
    processes: [['gateway'], ['graph-worker']],
    env: { RATE_LIMITS: 'off' },
  });
  try {
    const user = await cluster.createUser();
    const libraries = [];
    for (const size of SIZES) libraries.push(await ingest(user, size));
    await addVectors(cluster);
    await cluster.sql('VACUUM ANALYZE');

    const dense = { OPENAI_BASE_URL: model.url, EMBEDDING_MODEL: 'embedder' };
    const rows: Record<string, Awaited<ReturnType<typeof measure>>> = {};
    for (const mode of ['naive', 'local', 'global', 'mix'])
      rows[mode] = await measure(cluster, libraries, {}, mode);
    rows['mix, vectors'] = await measure(cluster, libraries, dense, 'mix');
    const passed = Object.values(rows).every(({ ratio }) => ratio <= MAX_RATIO);
    rows['mix, vectors, 4 MB cache'] = await measure(
      cluster,
      libraries,
      { ...dense, SEARCH_CACHE_MB: '4' },
      'mix',
      3,
    );
    console.log(
      `Median query at 100,000 chunks over 10,000, through the gateway (the goal is at most ${MAX_RATIO})`,
    );
    console.table(rows);
    return passed;
  } finally {
    await Promise.all([cluster.stop(), model.stop()]);
  }
}
