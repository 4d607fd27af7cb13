import type { Caller } from '../support/caller.js';
import type { TestSocket } from '../support/socket.js';
import { medianMs, metric, type Rig, startRig, turn } from './rig.js';

const SAMPLES = 60;

/** Copies one finished turn, with its conversation, rounds and call, until there are that many. */
const STORE_TURNS = `
  WITH model AS (SELECT * FROM turns WHERE state = 'completed' ORDER BY seq LIMIT 1),
  ids AS (SELECT gen_random_uuid() AS id FROM generate_series((SELECT count(*) + 1 FROM turns), $1)),
  c AS (INSERT INTO conversations (id, user_id, workspace_id) SELECT ids.id, user_id, workspace_id FROM ids, model),
  r AS (INSERT INTO rounds (turn_id, round, attempt, text, reasoning)
        SELECT ids.id, round, 1, text, '' FROM ids, model JOIN rounds ON turn_id = model.id),
  t AS (INSERT INTO tool_calls (id, user_id, conversation_id, turn_id, round, tool_name, arguments, result, finished_at)
        SELECT ids.id, model.user_id, ids.id, ids.id, 1, tool_name, arguments, result, now() FROM ids, model JOIN tool_calls ON turn_id = model.id)
  INSERT INTO turns (id, conversation_id, user_id, workspace_id, query, plan, state, finished_at)
  SELECT ids.id, ids.id, user_id, workspace_id, query, plan, state, now() FROM ids, model`;

interface Dimension {
  name: string;
  size: number;
  /** Grows it to that size, and gives a turn's median time there. */
  at: (size: number) => Promise<number>;
}

function dimensions({ cluster }: Rig, user: Caller, socket: TestSocket, idle: TestSocket[]): Dimension[] {
  const usual = () => medianMs(SAMPLES, () => turn(socket));
  const users: Caller[] = [];
  return [
    {
      name: 'chunks in the answer',
      size: 2000,
      at: (chunks) => medianMs(15, () => turn(socket, { chunks })),
    },
    {
      name: 'turns in the conversation',
      size: 20,
      async at(size) {
        const conversation_id = await turn(socket);
        for (let count = 1; count < size - 5; count++) await turn(socket, { conversation_id });
        return medianMs(9, () => turn(socket, { conversation_id }));
      },
    },
    {
      name: 'rows in the table, counted',
      size: 10_000,
      async at(size) {
        await user.importTable(
          `rows_${size}.csv`,
          `n\n${Array.from({ length: size }, (_, n) => n).join('\n')}`,
        );
        return medianMs(SAMPLES, () => turn(socket, { sql: `SELECT count(*) FROM rows_${size}` }));
      },
    },
    { name: 'stored turns', size: 10_000, at: (size) => cluster.sql(STORE_TURNS, [size]).then(usual) },
    {
      name: 'users, asking in turn',
      size: 100,
      async at(size) {
        while (users.length < size) {
          const added = await cluster.createUser();
          await added.invoke('execute_sql', { sql: 'SELECT 1' });
          users.push(added);
        }
        const sockets = await Promise.all(users.slice(0, SAMPLES).map((each) => each.socket()));
        return medianMs(SAMPLES, (index) => turn(sockets[index]!)).finally(() =>
          sockets.forEach((each) => each.close()),
        );
      },
    },
    {
      name: 'idle sockets',
      size: 1000,
      async at(size) {
        while (idle.length < size)
          idle.push(...(await Promise.all(Array.from({ length: 100 }, () => user.socket()))));
        const memory = await metric(cluster.process('gateway'), 'process_resident_memory_bytes');
        console.log(`with ${size} idle sockets the process holds ${Math.round(memory / 2 ** 20)} MB`);
        return usual();
      },
    },
  ];
}

export default async function () {
  const rig = await startRig([['gateway', 'orchestrator', 'sql-worker']]);
  const user = await rig.cluster.createUser();
  const socket = await user.socket();
  const idle: TestSocket[] = [];
  await medianMs(300, () => turn(socket));

  for (const { name, size, at } of dimensions(rig, user, socket, idle)) {
    const [small, large] = [await at(size), await at(10 * size)];
    console.log(
      `${name}: ${small.toFixed(1)} ms a turn at ${size}, ${(large / small).toFixed(2)}× that at ${10 * size}`,
    );
  }
  for (const each of [socket, ...idle]) each.close();
  await rig.stop();
}
