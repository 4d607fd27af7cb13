import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { spiderQuestions } from '../eval/spider.js';
import { bodyOf } from '../support/caller.js';
import { startCluster } from '../support/cluster.js';
import type { Invocation } from '../support/run.js';
import { ScriptedModel } from '../support/scripted-model.js';
import type { TestSocket } from '../support/socket.js';
import { createPostgresSource, LOCAL_SOURCES } from '../support/source-databases.js';

const TABLES = 876;
const WARM_UP = 150;
const TURNS = 300;
const MOST_ADDED = 0.2;
const QUERY = 'SELECT count(*) FROM public.probe';

const THINGS =
  `customer order product invoice payment supplier employee store warehouse shipment ticket contract vehicle
  driver route student course teacher patient doctor visit flight airport hotel room booking song album artist match
  player team project task budget asset claim policy loan branch device`.split(/\s+/);
const KINDS = ['', '_history', '_detail', '_review', '_schedule', '_summary', '_request'];
const MEASURES = 'amount price rating weight duration balance score cost capacity age distance'.split(' ');
const nth = (words: string[], at: number) => words[at % words.length]!;

/** Schemas of six tables in a chain of foreign keys, whose words recur across schemas as a company's do. */
function inventedSchema() {
  const nameOf = (at: number) => `area_${Math.floor(at / 6)}.${nth(THINGS, 5 * at)}${nth(KINDS, at)}_list`;
  const statements = Array.from({ length: TABLES }, (_, at) => {
    const key = at % 6 > 0 ? `, ${nth(THINGS, 5 * (at - 1))}_id int REFERENCES ${nameOf(at - 1)}` : '';
    return `CREATE SCHEMA IF NOT EXISTS area_${Math.floor(at / 6)};
      CREATE TABLE ${nameOf(at)} (id int PRIMARY KEY, name text, status text, ${nth(MEASURES, at)} numeric, created_on date${key});
      INSERT INTO ${nameOf(at)} VALUES (1, 'Entry ${at}', 'OPEN', 5, '2025-01-01'), (2, 'Other ${at}', 'DONE', 9, '2025-06-30');`;
  });
  const questions = THINGS.map(
    (thing, at) =>
      `What is the average ${nth(MEASURES, at)} of each ${thing} that has an open ${nth(THINGS, at + 5)}, by month?`,
  );
  return { sql: statements.join('\n'), questions };
}

function spiderSchema(folder: string) {
  return {
    sql: readFileSync(join(folder, 'sql/spider/schema.sql'), 'utf8'),
    questions: spiderQuestions(folder).map(({ question }) => question),
  };
}

async function timeTurn(socket: TestSocket, query: string) {
  socket.frames.length = 0;
  const began = performance.now();
  await socket.request({ type: 'query', query });
  const { status, context } = await socket.waitFor({ type: 'done' }, { from: 0 });
  if (status !== 'completed') throw new Error(`A turn ended as ${status}.`);
  return { ms: performance.now() - began, tables: context.tables.length as number };
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;

/** What choosing among 876 tables adds to a turn of one query. `--spider FOLDER` takes Spider's tables and questions. */
export default async function benchmark(_folder: string, { flags }: Invocation) {
  const { sql, questions } =
    flags[0] === '--spider'
      ? spiderSchema(resolve(process.env.INIT_CWD ?? '.', flags[1] ?? ''))
      : inventedSchema();
  const model: ScriptedModel = await ScriptedModel.start(({ round, results }) => {
    model.requests.length = 0;
    if (round === 1) return { calls: [{ name: 'execute_sql', arguments: { sql: QUERY } }] };
    return results[0]?.rows ? { text: Array(50).fill('word ') } : { status: 400 };
  });
  const database = await createPostgresSource(`${sql}; CREATE TABLE public.probe (id int)`);
  const cluster = await startCluster({
    processes: [['gateway', 'orchestrator', 'sql-worker']],
    env: { ...model.env, ...LOCAL_SOURCES, RATE_LIMITS: 'requests=1000000' },
  });
  try {
    const connect = async (choice: object) => {
      const user = await cluster.createUser();
      const { id } = bodyOf(await user.post('/api/sources', { name: 'db', url: database.url, ...choice }));
      const unmeasured = () => cluster.sql('SELECT FROM source_tables WHERE profile IS NULL');
      // One request has no time to profile them all, and the rest would be done during the turns.
      for (let left = 20; left > 0 && (await unmeasured()).length > 0; left--)
        bodyOf(await user.post(`/api/sources/${id}/refresh`));
      return { socket: await user.socket(), turns: [] as { ms: number; tables: number }[] };
    };
    const [one, all] = [await connect({ tables: ['public.probe'] }), await connect({})];
    // The two take turns, so that whatever else the machine does falls on both.
    for (let at = 0; at < WARM_UP + TURNS; at++) {
      for (const side of at % 2 ? [one, all] : [all, one])
        side.turns.push(await timeTurn(side.socket, nth(questions, at)));
    }
    const figures = ({ turns }: typeof one) => ({
      'first turn, ms': +turns[0]!.ms.toFixed(1),
      'median turn, ms': +median(turns.slice(WARM_UP).map(({ ms }) => ms)).toFixed(2),
      'median tables described': median(turns.map(({ tables }) => tables)),
    });
    const [few, many] = [figures(one), figures(all)];
    console.table({ '1 table': few, [`${TABLES} more`]: many });
    const added = many['median turn, ms'] / few['median turn, ms'] - 1;
    console.log(`Choosing among ${TABLES} tables adds ${(100 * added).toFixed(1)}% to a turn of one query.`);
    return added <= MOST_ADDED;
  } finally {
    await cluster.stop();
    await Promise.all([model.stop(), database.drop()]);
  }
}
