import { startCluster } from '../support/cluster.js';
import { type Answered, evaluateFigures } from './support/figures.js';
import { readQuestions, uploadDatabases } from './support/sql-eval.js';

/** Up to the second letter of the first text that a query compares with, if it begins with four letters. */
const FILTER_VALUE = /((?:=|like) '%?[a-z])([a-z])(?=[a-z]{2})/i;

/** Runs sql-eval's gold queries through `execute_sql` on uploaded tables: as they are, and with a misspelt value. Then traces figures in their results. */
export default async function evaluate(folder: string) {
  const questions = readQuestions(folder);
  const env = { SQL_HINTS_TIMEOUT_MS: '10000' };
  const cluster = await startCluster({ processes: [['gateway', 'sql-worker']], env });
  try {
    const owners = await uploadDatabases(cluster, folder, questions);
    const tally = { right: 0, hinted: 0, misspelt: 0, noticed: 0 };
    const answered: Answered[] = [];
    for (const { db, question, sql, row_count } of questions) {
      const run = (text: string) => owners.get(db)!.invoke('execute_sql', { sql: text });
      const result = await run(sql);
      const { total_rows, message, hints = [] } = result;
      if (result.rows) answered.push({ db, question, result });
      if (total_rows === row_count) tally.right++;
      else console.log(`${db}: expected ${row_count} rows. ${message}\n  ${sql}`);
      if (hints.length > 0) {
        tally.hinted++;
        console.log(`${db}: ${hints.join(' ')}\n  ${sql}`);
      }

      const misspelt = sql.replace(FILTER_VALUE, '$1$2$2');
      if (misspelt === sql) continue;
      tally.misspelt++;
      if ((await run(misspelt)).hints?.some((hint: string) => hint.includes('Nearest:'))) tally.noticed++;
      else console.log(`${db}: no hint names a nearest value for\n  ${misspelt}`);
    }
    console.log(
      `${tally.right} of ${questions.length} gold queries gave the right row count, and ${tally.hinted} got a hint\n` +
        `With a letter doubled in a filter value, ${tally.noticed} of ${tally.misspelt} got a hint with the nearest values`,
    );
    return evaluateFigures(answered) && tally.right === questions.length && tally.hinted === 0;
  } finally {
    await cluster.stop();
  }
}
