const TRIES = 5;

export const DEADLOCK = '40P01';

/**
 * For a deletion that cascades. It takes its locks in PostgreSQL's order and not in ours, so it can meet a worker
 * that is indexing one of its documents. The loser's transaction is rolled back whole.
 */
export async function throughDeadlocks<Result>(transaction: () => Promise<Result>): Promise<Result> {
  for (let tried = 1; ; tried++) {
    try {
      return await transaction();
    } catch (error) {
      const isDeadlock = error instanceof Error && 'code' in error && error.code === DEADLOCK;
      if (!isDeadlock || tried === TRIES) throw error;
    }
  }
}
