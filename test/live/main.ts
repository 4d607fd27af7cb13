// `npm run test:live -- [DIALECT...] [OPTIONS]`: the README's upload and question, on the configured model.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

import { chatModels, DialectSetting, loadSettings, messageOf, type ModelConfig } from '@toolyard/platform';
import { providerOf } from '../../libs/llm/src/endpoint/profiles.js';
import { dialectsFor } from '../../libs/llm/src/parsing/index.js';
import { shareServers } from '../support/servers.js';
import { startModelCluster } from './model-cluster.js';
import { startRecorder } from './recordings.js';
import { askAboutSales, checkTurn, QUESTION } from './sales-question.js';

function readOptions() {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: {
      record: { type: 'string' },
      question: { type: 'string', default: QUESTION },
      tools: { type: 'string' },
    },
  });
  const settings = loadSettings();
  const [model] = chatModels(settings).values();
  if (!model) throw new Error('No model is configured. Set OPENAI_BASE_URL and MODEL: see docs/models.md.');
  const named = positionals.map((name) => {
    const dialect = DialectSetting.safeParse(name).data;
    if (dialect) return dialect;
    throw new Error(`There is no dialect "${name}". Choose from: ${DialectSetting.options.join(', ')}`);
  });
  const usual = new Set([model.dialect ?? settings.env.TOOL_DIALECT, dialectsFor(model.model)[0]]);
  // npm runs a script in the package's folder, and tells it where the user was.
  const folder = values.record && resolve(process.env.INIT_CWD ?? '.', values.record);
  const asking = { question: values.question, tools: values.tools?.split(',') };
  return { settings, model, dialects: named.length > 0 ? named : [...usual], folder, asking };
}

let options: ReturnType<typeof readOptions>;
try {
  options = readOptions();
} catch (error) {
  console.error(messageOf(error));
  process.exit(2);
}
const { settings, model, dialects, folder, asking } = options;

function onCall({ tool_name, arguments: input, result }: any) {
  console.log(`${tool_name} ${JSON.stringify(input)}\n  ${result.status}: ${result.message}`);
}

async function ask(config: ModelConfig) {
  const cluster = await startModelCluster(settings, config);
  try {
    const turn = await askAboutSales(await cluster.createUser(), { ...asking, onCall });
    return { turn, warnings: cluster.logs.filter(({ level }) => level === 'warn') };
  } finally {
    await cluster.stop();
  }
}

async function passes(dialect: DialectSetting): Promise<boolean> {
  console.log(`\n== ${model.model}, dialect ${dialect}: "${asking.question}"`);
  const recorder = folder ? await startRecorder(model.base_url) : undefined;
  // The recorder's address says nothing of the provider.
  const route = recorder && { base_url: recorder.url, provider: providerOf(model) };
  const { turn, warnings } = await ask({ ...model, dialect, ...route });
  recorder?.stop();
  if (folder && recorder) {
    mkdirSync(folder, { recursive: true });
    const lines = recorder.responses.map((response) => `${JSON.stringify(response)}\n`);
    writeFileSync(join(folder, `${dialect}.jsonl`), lines.join(''));
  }

  for (const { msg } of warnings) console.log(`warning: ${msg}`);
  console.log(`\n${turn.answer.replaceAll(/^/gm, '> ')}\n`);
  const checks = checkTurn(turn);
  for (const { name, fault } of checks) console.log(fault ? `FAILED  ${name}: ${fault}` : `passed  ${name}`);
  return checks.every(({ fault }) => !fault);
}

const stopServers = await shareServers();
const failed: string[] = [];
try {
  for (const dialect of dialects) if (!(await passes(dialect))) failed.push(dialect);
} finally {
  await stopServers();
}
console.log(`\n${failed.length > 0 ? `Failed: ${failed.join(', ')}` : `Passed: ${dialects.join(', ')}`}`);
process.exit(failed.length > 0 ? 1 : 0);
