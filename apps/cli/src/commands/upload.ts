import { accessSync, constants, openAsBlob, statSync } from 'node:fs';
import { basename } from 'node:path';
import {
  type Document,
  type PlannedTable,
  type TableUploadOptions,
  type Toolyard,
  ToolyardError,
} from '@toolyard/client';
import { ColumnType } from '@toolyard/contracts';
import { z } from 'zod';
import { connect, type ConnectOptions } from '../remote/connect.js';
import {
  type ConversationOptions,
  existingConversation,
  rememberConversation,
} from '../remote/conversation.js';
import { withFlags } from '../remote/import-flags.js';
import { followIngestion } from '../remote/ingestion.js';
import { counted, printable, stderr, stdout } from '../terminal/output.js';
import { UsageError } from '../usage-error.js';

export interface UploadOptions extends ConnectOptions, ConversationOptions {
  as?: 'table' | 'document';
  name?: string;
  description?: string;
  readOnly?: boolean;
  encoding?: string;
  dateOrder?: TableUploadOptions['date_order'];
  ifExists?: TableUploadOptions['if_exists'];
  dryRun?: boolean;
  types?: string;
  headerRows?: string;
  separator?: string;
  decimalMark?: TableUploadOptions['decimal_mark'];
  keepTotals?: boolean;
}

const TABLE_FILE = /\.(csv|tsv|tab|xlsx|xlsm|xls|ods|jsonl|ndjson|parquet)$/i;
const SHOWN_ROWS = 5;
const SHOWN_SKIPS = 20;

export async function upload(paths: string[], options: UploadOptions): Promise<void> {
  for (const path of paths) requireFile(path);
  const isTable = (path: string): boolean => (options.as ? options.as === 'table' : TABLE_FILE.test(path));
  const documents = paths.filter((path) => !isTable(path));
  if (options.dryRun && documents[0]) {
    throw new UsageError(
      `--dry-run is for tables, and ${documents[0]} would be a document. Leave it out, or add --as table.`,
    );
  }
  const fields = tableFields(options);

  const toolyard = await connect(options, 'user');
  const send = options.dryRun ? showPlan : importTables;
  await sendEach(paths.filter(isTable), options.dryRun ? 'Reading' : 'Importing', (file) =>
    send(toolyard, file, fields),
  );
  if (documents.length > 0) await addDocuments(toolyard, documents, options);
}

function requireFile(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`${path} does not exist.`);
  if (stats.isDirectory()) throw new UsageError(`${path} is a folder. Name the files in it.`);
  if (!stats.isFile()) throw new UsageError(`${path} is not a regular file. Save it as one first.`);
  accessSync(path, constants.R_OK);
}

/** A file that is refused doesn't hold up the others. */
async function sendEach(paths: string[], verb: string, send: (file: File) => Promise<void>): Promise<void> {
  for (const [index, path] of paths.entries()) {
    const file = new File([await openAsBlob(path)], basename(path));
    stderr.status(
      `${verb} ${file.name} (${(file.size / 1e6).toFixed(1)} MB, ${index + 1} of ${paths.length})…`,
    );
    try {
      await send(file);
    } catch (error) {
      if (!(error instanceof ToolyardError) || error.status === undefined || error.status === 401)
        throw error;
      reportFailure(file.name, error.message);
    }
  }
}

function tableFields(options: UploadOptions): TableUploadOptions {
  return {
    name: options.name,
    description: options.description,
    is_writable: options.readOnly ? false : undefined,
    encoding: options.encoding,
    date_order: options.dateOrder,
    if_exists: options.ifExists,
    types: options.types === undefined ? undefined : parseTypes(options.types),
    header_rows: options.headerRows,
    separator: options.separator,
    decimal_mark: options.decimalMark,
    keep_totals: options.keepTotals,
  };
}

function parseTypes(text: string): TableUploadOptions['types'] {
  try {
    const pairs = text.split(',').map((pair) => pair.split(/[=:]/).map((part) => part.trim()));
    const types: unknown = text.trim().startsWith('{') ? JSON.parse(text) : Object.fromEntries(pairs);
    return z.record(z.string(), ColumnType).parse(types);
  } catch {
    throw new UsageError(
      `--types takes pairs such as zip=text,amount=numeric. The types are ${ColumnType.options.join(', ')}.`,
    );
  }
}

async function showPlan(toolyard: Toolyard, file: File, fields: TableUploadOptions): Promise<void> {
  const { items, warnings } = await toolyard.tables.plan(file, fields);
  for (const table of items) {
    const name = `${table.name}${table.exists ? ' (the name is taken)' : ''}`;
    stdout.line(printable(`${file.name}: would be table ${name}, ${counted(table.row_count, 'row')}`));
    for (const line of planLines(table)) stdout.line(stdout.style('dim', `  ${printable(line)}`));
  }
  for (const warning of warnings) reportWarning(file.name, warning);
}

function planLines({ header_rows, columns, sample_rows, skipped, skipped_count }: PlannedTable): string[] {
  return [
    `header rows: ${header_rows}`,
    columns.map(({ name, type }) => `${name} ${type}`).join(', '),
    ...sample_rows.slice(0, SHOWN_ROWS).map((row) => JSON.stringify(row)),
    ...skipped.slice(0, SHOWN_SKIPS).map(({ row, text, reason }) => `skips row ${row} (${text}): ${reason}`),
    ...(skipped_count > SHOWN_SKIPS ? [`skips ${counted(skipped_count, 'row')} in all`] : []),
  ];
}

async function importTables(toolyard: Toolyard, file: File, fields: TableUploadOptions): Promise<void> {
  const { items, warnings } = await toolyard.tables.upload(file, fields);
  for (const { pg_table_name, row_count, rows_added, columns } of items) {
    const added = rows_added === undefined ? '' : `, ${rows_added} of them new`;
    reportSuccess(file.name, `table ${pg_table_name}, ${counted(row_count, 'row')}${added}`);
    stdout.line(stdout.style('dim', `  ${columns.map(({ name, type }) => `${name} ${type}`).join(', ')}`));
  }
  for (const warning of warnings) reportWarning(file.name, warning);
}

async function addDocuments(toolyard: Toolyard, paths: string[], options: UploadOptions): Promise<void> {
  const existing = await existingConversation(toolyard, options);
  const conversationId = existing ?? (await toolyard.conversations.create()).id;
  const stored: Document[] = [];
  await sendEach(paths, 'Uploading', async (file) => {
    const { items } = await toolyard.documents.upload(conversationId, [file], { encoding: options.encoding });
    stored.push(...items);
  }).finally(async () => {
    // Where this fails too, the upload's error says more.
    if (!existing && stored.length === 0) await toolyard.conversations.delete(conversationId).catch(() => {});
  });
  if (stored.length === 0) return;

  await rememberConversation(toolyard, conversationId);
  stderr.status(`Reading ${counted(stored.length, 'document')}…`);
  await followIngestion(toolyard, conversationId, stored, {
    onProgress: ({ filename }, fraction) =>
      stderr.status(`Reading ${filename}: ${Math.round(fraction * 100)}%`),
    onEnd: ({ filename, status, error, warning }) => {
      if (status === 'completed') reportSuccess(filename, 'document read');
      else reportFailure(filename, error ?? status);
      if (warning) reportWarning(filename, warning);
    },
  });
  stdout.line(stdout.style('dim', `\`ask\` and \`chat\` now go on with conversation ${conversationId}.`));
}

function reportSuccess(filename: string, outcome: string): void {
  stdout.line(`${stdout.style('green', '✓')} ${printable(`${filename}: ${outcome}`)}`);
}

function reportWarning(filename: string, warning: string): void {
  stderr.line(stderr.style('yellow', `! ${filename}: ${withFlags(warning)}`));
}

function reportFailure(filename: string, cause: string): void {
  stderr.line(stderr.style('red', `✗ ${filename}: ${withFlags(cause)}`));
  process.exitCode = 1;
}
