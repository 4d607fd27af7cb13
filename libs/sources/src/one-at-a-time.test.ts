import { expect, it } from 'vitest';
import { OneAtATime } from './one-at-a-time.js';

it('gives all who ask during a run one later run, even if the first fails', async () => {
  const turns = new OneAtATime<number>();
  let runs = 0;
  const task = async (): Promise<number> => {
    const run = ++runs;
    await Promise.resolve();
    if (run === 1) throw new Error('down');
    return run;
  };
  const [first, ...rest] = [1, 2, 3].map(() => turns.run('shop', task));
  expect(runs).toBe(1);
  await expect(first).rejects.toThrow('down');
  expect(await Promise.all(rest)).toEqual([2, 2]);
  expect(await turns.run('shop', task)).toBe(3);
});
