import { appendFileSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { chatModels, loadSettings } from '@toolyard/platform';
import { asksForOrder, sameResult } from '@toolyard/tables';
import { startModelCluster } from '../live/model-cluster.js';
import { startRecorder } from '../live/recordings.js';
import { bodyOf, type Caller } from '../support/caller.js';
import type { Invocation } from '../support/run.js';
import { draw, type Question, readJsonLines, readQuestions, uploadDatabases } from './support/sql-eval.js';

interface Outcome {
  model: string;
  cli?: string;
  question: string;
  gold: unknown[][];
  turn: any;
}

/** Asks sql-eval's questions of the configured model, and compares each turn's last result with the gold query's. */
export default async function evaluate(folder: string, { named, flags }: Invocation) {
  const { cli, save, count, tuning, prefill } = readOptions(flags);
  const settings = loadSettings();
  const [model] = chatModels(settings).values();
  if (!model) return console.log('Skipped: no model is configured. See docs/models.md.');
  if (!named) return console.log(`Skipped: it would ask ${model.model}, so it runs only when it is named.`);

  const questions = pick(readQuestions(folder), count, tuning);
  const saved = save && existsSync(save) ? readJsonLines<Outcome>(save) : [];
  if (saved.some((outcome) => outcome.model !== model.model || outcome.cli !== cli))
    throw new Error(`${save} holds the answers of another model or build. Name another file.`);
  const outcomes = new Map(saved.map((outcome) => [outcome.question, outcome]));
  const open = questions.filter(({ question }) => !outcomes.has(question));

  if (open.length > 0) {
    const proxy = prefill
      ? await startRecorder(model.base_url, (body) => prefilled(body, prefill))
      : undefined;
    const cluster = await startModelCluster(
      settings,
      { ...model, base_url: proxy?.url ?? model.base_url },
      cli,
    );
    try {
      const owners = await uploadDatabases(cluster, folder, open);
      for (const question of open) {
        const outcome = { model: model.model, cli, ...(await ask(owners.get(question.db)!, question)) };
        outcomes.set(question.question, outcome);
        if (save) appendFileSync(save, `${JSON.stringify(outcome)}\n`);
        console.log(`${verdict(outcome).padEnd(9)} ${question.db}: ${question.question}`);
      }
    } finally {
      await cluster.stop();
      proxy?.stop();
    }
  }
  console.log(`\n${model.model} on ${cli ?? 'this build'}, ${tuning ? 'tuning' : 'held-out'} questions`);
  report(questions.map(({ question }) => outcomes.get(question)!));
}

function readOptions(args: string[]) {
  const { values } = parseArgs({
    args,
    options: {
      questions: { type: 'string', default: '25' },
      tuning: { type: 'boolean', default: false },
      prefill: { type: 'string' },
      cli: { type: 'string' },
      save: { type: 'string' },
    },
  });
  // npm runs a script in the package's folder, and tells it where the user was.
  const [cli, save] = [values.cli, values.save].map(
    (path) => path && resolve(process.env.INIT_CWD ?? '.', path),
  );
  if (cli && !existsSync(cli)) throw new Error(`--cli names a build's dist/cli.js, and there is no ${cli}.`);
  return { cli, save, count: Number(values.questions), tuning: values.tuning, prefill: values.prefill };
}

/** A small model may describe a call in prose, and then nothing is learnt of its SQL. This begins its first reply. */
function prefilled(body: string, content: string) {
  const request = body && JSON.parse(body);
  const isFirst = request.tools && request.messages.every(({ role }: any) => role !== 'assistant');
  if (!isFirst) return body;
  return JSON.stringify({ ...request, messages: [...request.messages, { role: 'assistant', content }] });
}

/** A hash of each question shuffles them. The first half is for tuning, and the second is held out for figures. */
function pick(all: Question[], count: number, tuning: boolean) {
  const half = Math.floor(all.length / 2);
  if (!Number.isInteger(count) || count < 1 || count > half)
    throw new Error(`--questions takes a whole number from 1 to ${half}.`);
  const shuffled = all.toSorted((a, b) => draw(a.question) - draw(b.question));
  const picked = shuffled.slice(tuning ? 0 : half).slice(0, count);
  // One database after another, so that a server can keep the start of the prompt.
  return picked.toSorted((a, b) => a.db.localeCompare(b.db));
}

async function ask(owner: Caller, { question, instructions, sql }: Question) {
  const gold = await owner.invoke('execute_sql', { sql });
  if (gold.status !== 'success') throw new Error(`A gold query failed: ${gold.message}`);
  let turn = await owner.startTurn([question, instructions].filter(Boolean).join('\n\n'));
  while (!turn.finished_at) {
    // No question asks for a change.
    if (turn.status === 'awaiting_approval') bodyOf(await owner.post(`/api/turns/${turn.id}/cancel`));
    turn = await owner.waitForTurn(turn.id);
  }
  // These say nothing of the answer, and must not be counted or saved as a wrong one.
  // But llama.cpp also answers 500 to a reply of the model that it can't parse.
  const isServersFault = /^model_(unavailable|rate_limited|auth|quota_exhausted)$/.test(turn.error?.code);
  if (isServersFault && !turn.error.message.includes('Failed to parse input'))
    throw new Error(turn.error.message);
  return { question, gold: gold.rows, turn };
}

function verdict({ question, gold, turn }: Outcome) {
  const last = turn.tool_calls.findLast(
    ({ tool_name, result }: any) => tool_name === 'execute_sql' && result?.status === 'success',
  );
  if (!last) return 'no result';
  return sameResult(gold, last.result.rows, { ordered: asksForOrder(question) }) ? 'right' : 'wrong';
}

function report(outcomes: Outcome[]) {
  const having = (wanted: string) => outcomes.filter((outcome) => verdict(outcome) === wanted).length;
  const mean = (measure: (turn: any) => number) =>
    outcomes.reduce((sum, { turn }) => sum + measure(turn), 0) / outcomes.length;
  console.log(
    `${having('right')} of ${outcomes.length} right, ${having('wrong')} wrong, ${having('no result')} with no result\n` +
      `For each question: ${mean((turn) => turn.rounds.length).toFixed(1)} requests, ` +
      `${Math.round(mean((turn) => turn.usage.prompt_tokens))} prompt tokens, ` +
      `${Math.round(mean((turn) => turn.usage.completion_tokens))} completion tokens`,
  );
}
