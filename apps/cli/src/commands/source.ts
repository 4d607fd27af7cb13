import { readFileSync } from 'node:fs';
import { unescape } from 'node:querystring';
import { text } from 'node:stream/consumers';
import type { Source, Toolyard } from '@toolyard/client';
import { connect, type ConnectOptions } from '../remote/connect.js';
import { allPages } from '../remote/workspace.js';
import { counted, printable, printableJson, stderr, stdout } from '../terminal/output.js';
import { tableLines } from '../terminal/table.js';
import { UsageError } from '../usage-error.js';

export interface SourceOptions extends ConnectOptions {
  json?: boolean;
}

export interface AddSourceOptions extends SourceOptions {
  name?: string;
  description?: string;
  schemas?: string[];
  tables?: string[];
  sessionSetting?: string[];
  caFile?: string;
}

export async function add(words: string[], options: AddSourceOptions): Promise<void> {
  const isUrl = (word: string): boolean => word.includes('://');
  const [given, ...extra] = words.filter((word) => !isUrl(word));
  if (extra.length > 0)
    throw new UsageError('Expected a name and a URL, such as shop postgres://USER:PASSWORD@HOST/DATABASE.');
  const url = words.find(isUrl) ?? (process.stdin.isTTY ? '' : (await text(process.stdin)).trim());
  if (!url)
    throw new UsageError(
      'Give the URL, as an argument or on standard input: postgres://USER:PASSWORD@HOST/DATABASE.',
    );
  const name = options.name ?? given ?? unescape(/@[^@/]*\/([^@/?]+)[^@]*$/.exec(url)?.[1] ?? '');
  if (!name) throw new UsageError('Give the source a name, before its URL.');

  const { description, schemas, tables, sessionSetting, caFile } = options;
  const request = {
    name,
    url,
    description,
    schemas,
    tables,
    session_settings: sessionSetting && Object.fromEntries(sessionSetting.map(parseSetting)),
    ca_certificate: caFile && readFileSync(caFile, 'utf8'),
  };
  const toolyard = await connect(options, 'user');
  stderr.status('Reading its catalogue…');
  report('Connected', await toolyard.sources.create(request), options);
}

export async function list(options: SourceOptions): Promise<void> {
  const toolyard = await connect(options, 'user');
  const sources = await allPages((page) => toolyard.sources.list(page));
  if (options.json) return stdout.line(printableJson(sources));
  const rows = sources.map((each) => [
    each.name,
    each.dialect,
    each.table_count,
    each.refreshed_at,
    each.address,
  ]);
  for (const line of tableLines(['name', 'dialect', 'tables', 'refreshed', 'address'], rows))
    stdout.line(line);
  for (const { name, refresh_error } of sources)
    if (refresh_error) stderr.line(stderr.style('yellow', `${name} was not refreshed. ${refresh_error}`));
}

export async function refresh(name: string, options: SourceOptions): Promise<void> {
  const toolyard = await connect(options, 'user');
  report('Refreshed', await toolyard.sources.refresh((await find(toolyard, name)).id), options);
}

export async function remove(name: string, options: SourceOptions): Promise<void> {
  const toolyard = await connect(options, 'user');
  const source = await find(toolyard, name);
  await toolyard.sources.delete(source.id);
  stdout.line(options.json ? printableJson(source) : printable(`Disconnected ${source.name}.`));
}

function parseSetting(pair: string): [string, string] {
  const [, setting, attribute] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
  if (setting && attribute) return [setting.trim(), attribute.trim()];
  throw new UsageError('--session-setting takes SETTING=ATTRIBUTE, such as app.customer_id=customer_id.');
}

async function find(toolyard: Toolyard, wanted: string): Promise<Source> {
  const all = await allPages((page) => toolyard.sources.list(page));
  const found = all.find(({ id, name }) => [id, name.toLowerCase()].includes(wanted.toLowerCase()));
  if (found) return found;
  throw new Error(
    `There is no source "${wanted}". There are: ${all.map(({ name }) => name).join(', ') || 'none'}.`,
  );
}

function report(verb: string, source: Source, { json }: SourceOptions): void {
  if (json) return stdout.line(printableJson(source));
  stdout.line(
    printable(`${verb} ${source.name}: ${counted(source.table_count, 'table')} on ${source.dialect}.`),
  );
  for (const warning of source.warnings) stderr.line(stderr.style('yellow', warning));
}
