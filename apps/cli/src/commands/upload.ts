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
import { causeOf, followIngestion, type Holder } from '../remote/ingestion.js';
import { createLibrary, findLibrary } from '../remote/library.js';
import { patiently } from '../remote/patiently.js';
import { TABLE_FILE } from '../sync/folder.js';
import { reportFailure, reportSuccess, reportWarning } from '../terminal/outcomes.js';
import { counted, printable, stderr, stdout } from '../terminal/output.js';
import { UsageError } from '../usage-error.js';

export interface UploadOptions extends ConnectOptions, ConversationOptions {
  as?: 'table' | 'document';
  library?: string;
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
  if (options.library !== undefined) {
    refuseNamesakes(documents);
    if (documents[0] && options.ifExists && options.ifExists !== 'replace')
      throw new UsageError('In a library, a file replaces the one of its name. Leave out --if-exists.');
  }
  const fields = tableFields(options);

  const toolyard = await connect(options, 'user');
  const send = options.dryRun ? showPlan : importTables;
  await sendEach(paths.filter(isTable), options.dryRun ? 'Reading' : 'Importing', (file) =>
    send(toolyard, file, fields),
  );
  if (documents.length === 0) return;
  if (options.library === undefined) await addToConversation(toolyard, documents, options);
  else await addToLibrary(toolyard, documents, options.library, options.encoding);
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
      reportFailure(file.name, withFlags(error.message));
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
  for (const warning of warnings) reportWarning(file.name, withFlags(warning));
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
  for (const warning of warnings) reportWarning(file.name, withFlags(warning));
}

async function addToConversation(toolyard: Toolyard, paths: string[], options: UploadOptions): Promise<void> {
  const existing = await existingConversation(toolyard, options);
  const id = existing ?? (await toolyard.conversations.create()).id;
  const if_exists = options.ifExists === 'replace' ? 'replace' : undefined;
  const stored: Document[] = [];
  await sendEach(paths, 'Uploading', async (file) => {
    const { items } = await toolyard.documents.upload(id, [file], { encoding: options.encoding, if_exists });
    stored.push(...items);
  }).finally(async () => {
    // Where this fails too, the upload's error says more.
    if (!existing && stored.length === 0) await toolyard.conversations.delete(id).catch(() => {});
  });
  if (stored.length === 0) return;

  await rememberConversation(toolyard, id);
  await awaitReading(toolyard, { kind: 'conversation', id }, stored);
  stdout.line(stdout.style('dim', `\`ask\` and \`chat\` now go on with conversation ${id}.`));
}

async function addToLibrary(
  toolyard: Toolyard,
  paths: string[],
  name: string,
  encoding: string | undefined,
): Promise<void> {
  const { id } = (await findLibrary(toolyard, name)) ?? (await createLibrary(toolyard, name));
  const stored: Document[] = [];
  await sendEach(paths, 'Uploading', async (file) => {
    const { items } = await patiently(() => toolyard.libraries.documents.upload(id, [file], { encoding }));
    stored.push(...items);
  });
  await awaitReading(toolyard, { kind: 'library', id }, stored);
}

async function awaitReading(toolyard: Toolyard, holder: Holder, stored: Document[]): Promise<void> {
  if (stored.length === 0) return;
  stderr.status(`Reading ${counted(stored.length, 'document')}…`);
  await followIngestion(toolyard, holder, stored, {
    onProgress: ({ filename }, fraction) =>
      stderr.status(`Reading ${filename}: ${Math.round(fraction * 100)}%`),
    onEnd: (document) => {
      const { filename, status, warning } = document;
      if (status === 'completed') reportSuccess(filename, 'document read');
      else reportFailure(filename, withFlags(causeOf(document)));
      if (warning) reportWarning(filename, withFlags(warning));
    },
  });
}

/** In a library the second would replace the first. */
function refuseNamesakes(paths: string[]): void {
  const firstOf = new Map<string, string>();
  for (const path of paths) {
    const name = basename(path).normalize();
    const first = firstOf.get(name) ?? path;
    if (first !== path)
      throw new UsageError(
        `${first} and ${path} would both be ${name} in the library. toolyard sync keeps folders apart.`,
      );
    firstOf.set(name, path);
  }
}
