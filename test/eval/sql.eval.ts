import { startCluster } from '../support/cluster.js';
import { readQuestions, uploadDatabases } from './support/sql-eval.js';

/** Runs sql-eval's gold queries through `execute_sql`, on uploaded tables. */
export default async function evaluate(folder: string) {
  const questions = readQuestions(folder);
  const cluster = await startCluster({
    processes: [['gateway', 'sql-worker']],
    env: { SQL_HINTS_TIMEOUT_MS: '10000' },
  });
  try {
    const owners = await uploadDatabases(cluster, folder, questions);
    let right = 0;
    let hinted = 0;
    for (const { db, question, sql, row_count } of questions) {
      const result = await owners.get(db)!.invoke('execute_sql', { sql });
      if (result.total_rows === row_count) right++;
      else console.log(`${db}: expected ${row_count} rows. ${result.message}\n  ${sql}`);
      if (!result.hints?.length) continue;
      hinted++;
      console.log(`${db}: ${question}\n  ${sql}\n  Hint: ${result.hints.join('\n  Hint: ')}`);
    }
    console.log(
      `${right} of ${questions.length} gold queries gave the right row count, and ${hinted} got a hint`,
    );
    return right === questions.length;
  } finally {
    await cluster.stop();
  }
}
