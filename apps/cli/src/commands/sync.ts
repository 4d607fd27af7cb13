import type { Document, Toolyard } from '@toolyard/client';
import { messageOf } from '@toolyard/platform/text';
import { connect, type ConnectOptions } from '../remote/connect.js';
import { withFlags } from '../remote/import-flags.js';
import { causeOf, followIngestion } from '../remote/ingestion.js';
import { allDocuments, createLibrary, deleteDocument, findLibrary } from '../remote/library.js';
import { compare, type Differences, type HashedFile, whySuspect } from '../sync/differences.js';
import { type Folder, readFolder, sha256Of, TEXT_FILE } from '../sync/folder.js';
import { sendFiles } from '../sync/send-files.js';
import { reportFailure, reportSuccess, reportWarning } from '../terminal/outcomes.js';
import { counted, printable, stderr, stdout } from '../terminal/output.js';

export interface SyncOptions extends ConnectOptions {
  library: string;
  delete?: boolean;
  force?: boolean;
  dryRun?: boolean;
  retryFailed?: boolean;
  encoding?: string;
}

const NAMED_SKIPS = 20;

export async function sync(path: string, options: SyncOptions): Promise<void> {
  const folder = await readFolder(path);
  const toolyard = await connect(options, 'user');
  const library = await findLibrary(toolyard, options.library);
  const documents = library ? await allDocuments(toolyard, library.id) : [];
  const files = await hashAll(folder);
  const differences = compare(files, [...folder.skipped, ...folder.unreadable], documents, ({ name }) =>
    Boolean(options.retryFailed || (options.encoding && TEXT_FILE.test(name))),
  );

  const suspicion = options.delete && !options.force && whySuspect(files, differences.absent, documents);
  if (suspicion)
    throw new Error(`${suspicion}, so nothing was changed. If ${path} is the right one, add --force.`);

  const run = new Run(differences, options);
  run.tellOfPassed(folder);
  if (options.dryRun) run.pretend(library === undefined);
  else if (library || differences.added.length > 0)
    await run.apply(toolyard, (library ?? (await createLibrary(toolyard, options.library))).id);
  run.sumUp(library?.name ?? options.library);
}

/** A file that can't be read joins the folder's `unreadable`. */
async function hashAll(folder: Folder): Promise<HashedFile[]> {
  const hashed: HashedFile[] = [];
  for (const [index, file] of folder.files.entries()) {
    stderr.status(`Comparing ${index + 1} of ${folder.files.length}: ${file.name}`);
    try {
      hashed.push({ ...file, sha256: await sha256Of(file) });
    } catch (error) {
      folder.unreadable.push({ name: file.name, reason: messageOf(error) });
    }
  }
  return hashed;
}

/** Acts on the differences, tells of each file, and keeps count. */
class Run {
  private readonly counts = { added: 0, replaced: 0, unchanged: 0, deleted: 0, skipped: 0, failed: 0 };
  private readonly failedNames = new Set<string>();
  private readonly unfinished: Document[] = [];

  constructor(
    private readonly differences: Differences,
    private readonly options: SyncOptions,
  ) {}

  /** All that is not sent. */
  tellOfPassed({ skipped, unreadable }: Folder): void {
    const all = [...skipped, ...this.differences.empty.map(({ name }) => ({ name, reason: 'empty' }))];
    const named = this.options.dryRun ? all : all.slice(0, NAMED_SKIPS);
    for (const { name, reason } of named) this.remark(`- ${name}: skipped, ${reason}`);
    if (named.length < all.length)
      this.remark(`- and ${all.length - named.length} more, which --dry-run names`);
    this.counts.skipped = all.length;
    for (const { name, reason } of unreadable) this.fail(name, reason);

    for (const document of this.differences.same) {
      if (document.status === 'failed')
        this.fail(document.filename, `${causeOf(document)} --retry-failed sends it again.`);
      else if (document.status === 'completed' || this.options.dryRun) this.counts.unchanged++;
      else this.unfinished.push(document);
    }
  }

  pretend(isNew: boolean): void {
    const { added, changed, absent } = this.differences;
    const deleted = this.options.delete ? absent : [];
    const would = (verb: string, name: string): void => stdout.line(printable(`Would ${verb} ${name}`));
    if (isNew && added.length > 0) would('create the library', this.options.library);
    for (const { name } of added) would('add', name);
    for (const { name } of changed) would('replace', name);
    for (const { filename } of deleted) would('delete', filename);
    Object.assign(this.counts, { added: added.length, replaced: changed.length, deleted: deleted.length });
  }

  /** Deletes last, so that a file which has moved can be found throughout, and is not read again. */
  async apply(toolyard: Toolyard, libraryId: string): Promise<void> {
    const files = [...this.differences.changed, ...this.differences.added];
    const stored = await sendFiles(toolyard, libraryId, files, this.options.encoding, {
      onProgress: (sent, { name }) => stderr.status(`Uploading ${sent + 1} of ${files.length}: ${name}`),
      onRefusal: (name, cause) =>
        this.fail(name, this.isChanged(name) ? `${cause} The library keeps its earlier version.` : cause),
    });
    await this.awaitReading(toolyard, libraryId, [...this.unfinished, ...stored]);
    if (!this.options.delete) return;

    const unplaced = new Set<string | null>(
      [
        ...files.filter(({ name }) => this.failedNames.has(name)),
        ...this.differences.same.filter(({ filename }) => this.failedNames.has(filename)),
      ].map(({ sha256 }) => sha256),
    );
    for (const { file_id, filename, sha256, status } of this.differences.absent) {
      if (status === 'completed' && unplaced.has(sha256)) {
        reportWarning(filename, 'kept, because it could not be added under its new name');
        continue;
      }
      await deleteDocument(toolyard, libraryId, file_id);
      this.counts.deleted++;
      reportSuccess(filename, 'deleted');
    }
  }

  sumUp(libraryName: string): void {
    const { delete: deletes, dryRun } = this.options;
    const { absent } = this.differences;
    if (!deletes && absent.length > 0)
      this.remark(
        `The library has ${counted(absent.length, 'document')} that the folder lacks. --delete removes those.`,
      );
    const parts = Object.entries(this.counts).flatMap(([what, count]) =>
      count > 0 ? [`${count.toLocaleString('en')} ${what}`] : [],
    );
    const outcome = parts.join(', ') || 'the folder has no documents';
    stdout.line(printable(`${libraryName}: ${outcome}${dryRun ? ' (a dry run: nothing was changed)' : ''}.`));
  }

  private async awaitReading(toolyard: Toolyard, libraryId: string, documents: Document[]): Promise<void> {
    if (documents.length === 0) return;
    stdout.line(`Reading ${counted(documents.length, 'document')}. That goes on if you stop this command.`);
    let done = 0;
    const place = (): string => `${done} of ${documents.length}`;
    await followIngestion(toolyard, { kind: 'library', id: libraryId }, documents, {
      onProgress: ({ filename }, fraction) =>
        stderr.status(`${place()} read. ${filename}: ${Math.round(fraction * 100)}%`),
      onEnd: (document) => {
        const { filename, status, replaces, warning } = document;
        done++;
        if (status !== 'completed') return this.fail(filename, causeOf(document));
        const outcome = replaces || this.isChanged(filename) ? 'replaced' : 'added';
        this.counts[outcome]++;
        reportSuccess(filename, `${outcome} (${place()})`);
        if (warning) reportWarning(filename, warning);
      },
    });
  }

  private isChanged(name: string): boolean {
    return this.differences.changed.some((file) => file.name === name);
  }

  private fail(name: string, cause: string): void {
    this.counts.failed++;
    this.failedNames.add(name);
    reportFailure(name, withFlags(cause));
  }

  private remark(text: string): void {
    stdout.line(stdout.style('dim', text));
  }
}
