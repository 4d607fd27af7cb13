import type { Document, Library, Toolyard } from '@toolyard/client';
import { connect, type ConnectOptions } from '../remote/connect.js';
import { findNamed } from '../remote/find-named.js';
import { causeOf } from '../remote/ingestion.js';
import { allDocuments, allLibraries, deleteDocument } from '../remote/library.js';
import { counted, printable, printableJson, stdout } from '../terminal/output.js';
import { tableLines } from '../terminal/table.js';
import { UsageError } from '../usage-error.js';

export interface LibraryOptions extends ConnectOptions {
  json?: boolean;
}

export interface DeleteLibraryOptions extends LibraryOptions {
  yes?: boolean;
}

export async function list(options: LibraryOptions): Promise<void> {
  const libraries = await allLibraries(await connect(options, 'user'));
  if (options.json) return stdout.line(printableJson(libraries));
  const rows = libraries.map(
    ({ name, description, documents: { completed, pending, processing, failed } }) => [
      name,
      completed,
      pending + processing,
      failed,
      description ?? '',
    ],
  );
  for (const line of tableLines(['name', 'ready', 'being read', 'failed', 'description'], rows))
    stdout.line(line);
}

/** A line each and no table, which would cut the names that `remove` takes. */
export async function show(name: string, options: LibraryOptions): Promise<void> {
  const { toolyard, library } = await open(name, options);
  const documents = await allDocuments(toolyard, library.id);
  if (options.json) return stdout.line(printableJson(documents));
  for (const document of documents)
    stdout.line(printable(`${document.upload_time.slice(0, 10)}  ${document.filename}${remarkOn(document)}`));
}

/** Each name goes with all its versions. One that is unknown stops the command before anything is deleted. */
export async function remove(name: string, filenames: string[], options: LibraryOptions): Promise<void> {
  const { toolyard, library } = await open(name, options);
  const wanted = new Set(filenames.map((filename) => filename.normalize()));
  const found = (await allDocuments(toolyard, library.id)).filter(({ filename }) => wanted.has(filename));
  const unknown = [...wanted].find((each) => !found.some(({ filename }) => filename === each));
  if (unknown !== undefined)
    throw new Error(`${library.name} has no document "${unknown}". toolyard library show lists them.`);
  for (const { file_id } of found.toReversed()) await deleteDocument(toolyard, library.id, file_id);
  const outcome = `Deleted ${counted(wanted.size, 'document')} from ${library.name}.`;
  stdout.line(options.json ? printableJson(found) : printable(outcome));
}

export async function deleteLibrary(name: string, options: DeleteLibraryOptions): Promise<void> {
  const { toolyard, library } = await open(name, options);
  if (!options.yes)
    throw new UsageError(`This deletes ${library.name} for good, with its documents. Add --yes to do so.`);
  await toolyard.libraries.delete(library.id);
  stdout.line(options.json ? printableJson(library) : printable(`Deleted ${library.name}.`));
}

async function open(
  name: string,
  options: LibraryOptions,
): Promise<{ toolyard: Toolyard; library: Library }> {
  const toolyard = await connect(options, 'user');
  return { toolyard, library: findNamed('library', await allLibraries(toolyard), name) };
}

function remarkOn(document: Document): string {
  if (document.status === 'failed') return `  (failed: ${causeOf(document)})`;
  if (document.status !== 'completed') return '  (being read)';
  return document.warning ? `  (${document.warning})` : '';
}
