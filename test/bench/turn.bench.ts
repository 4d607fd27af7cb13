import { contest, type Measurement, medians } from './contest.js';

const PEERS = (process.env.BENCH_PEERS ?? 'toolyard,langgraph,dbos,ai-sdk,floor').split(',');

const RATIOS = [
  ['turns a second at 32 clients', 'turnsPerSecond', 'langgraph'],
  ['turns a second at 32 clients', 'turnsPerSecond', 'dbos'],
  ['turns a second at 32 clients', 'turnsPerSecond', 'ai-sdk'],
  ['CPU a turn', 'cpuMsPerTurn', 'floor'],
  ['median latency with one client', 'p50Ms', 'langgraph'],
  ['peak memory', 'peakRssMb', 'langgraph'],
] as const;

export default async function () {
  const seconds = Number(process.env.BENCH_SECONDS ?? 10);
  const rows: Measurement[] = [];
  // Each round has storage of its own, so that none is charged for the events that the last one left in Redis.
  for (let round = 0; round < Number(process.env.BENCH_ROUNDS ?? 3); round++)
    rows.push(...(await contest(PEERS, { seconds })));
  const byPeer = Object.fromEntries(
    PEERS.map((peer) => [peer, medians(rows.filter((row) => row.peer === peer))]),
  );
  console.table(byPeer);
  for (const [label, figure, peer] of RATIOS.filter(([, , name]) => PEERS.includes(name))) {
    console.log(
      `${label}, against ${peer}: ${(byPeer.toolyard![figure]! / byPeer[peer]![figure]!).toFixed(2)}×`,
    );
  }
  return !rows.some(({ failed }) => failed);
}
