import { resolve } from 'node:path';
import { contest, type Measurement, medians } from './contest.js';

/** The standard turn on this build, against the one in the checkout BENCH_BASE. */
export default async function () {
  if (!process.env.BENCH_BASE) {
    console.log('Skipped: set BENCH_BASE to another checkout, built, to compare this one with.');
    return true;
  }
  const base = `toolyard:${resolve(process.env.BENCH_BASE)}`;
  const seconds = Number(process.env.BENCH_SECONDS ?? 6);
  const rows: Measurement[] = [];
  // The order alternates, so that a machine that drifts favours neither.
  for (let round = 0; round < Number(process.env.BENCH_ROUNDS ?? 4); round++) {
    for (const peer of round % 2 ? [base, 'toolyard'] : ['toolyard', base])
      rows.push(...(await contest([peer], { seconds })));
  }
  console.table(rows);
  const [now, before] = ['toolyard', base].map((peer) => medians(rows.filter((row) => row.peer === peer)));
  for (const figure of ['turnsPerSecond', 'cpuMsPerTurn', 'p50Ms'])
    console.log(`${figure}, against the base: ${(now![figure]! / before![figure]!).toFixed(2)}×`);
  return !rows.some(({ failed }) => failed);
}
