import { afterAll, beforeAll, describe } from 'vitest';
import { hintsFor } from '../../apps/sql-worker/src/hints/hints.js';
import { createStorage, type Storage } from '../support/storage.js';
import { itHintsAtMistakes, SHOP } from './hints/cases.js';
import { openWorker, type Worker } from './worker.js';

let storage: Storage;
let worker: Worker;
let user: string;

beforeAll(async () => {
  storage = await createStorage();
  worker = await openWorker(storage);
  user = await worker.createUser();
  for (const [name, csv] of Object.entries(SHOP)) await worker.load(user, `${name}.csv`, csv);
});

afterAll(async () => {
  await worker.close();
  await storage.drop();
});

async function run(sql: string) {
  const source = {
    dialect: 'PostgreSQL' as const,
    catalogue: async () =>
      (await worker.tables.all(user)).map(({ pg_table_name, columns }) => ({
        name: pg_table_name,
        columns,
        primary_key: [],
        joins: [],
      })),
    query: (text: string) => worker.reader.query(worker.context(user), text),
  };
  const outcome = await source.query(sql).catch((error) => error);
  return {
    status: outcome.rows ? 'success' : outcome.message,
    hints: await hintsFor(source, sql, outcome, 60_000),
  };
}

describe('hints on uploaded tables', () => {
  itHintsAtMistakes('PostgreSQL', run);
});
