import { isUtf8 } from 'node:buffer';
import { openAsBlob } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { type Document, type Toolyard, ToolyardError } from '@toolyard/client';
import { messageOf } from '@toolyard/platform/text';
import { patiently } from '../remote/patiently.js';
import { type LocalFile, TEXT_FILE } from './folder.js';

const BATCH_FILES = 20;
const BATCH_BYTES = 16 * 2 ** 20;
const HTML_FILE = /\.(x?html|htm)$/i;
/** A browser looks this far for a page's own declaration. */
const DECLARATION_BYTES = 1024;
/** These would meet every other file too. */
const FINAL_STATUSES = new Set([401, 403, 404]);

export interface Listener {
  onProgress: (sent: number, next: LocalFile) => void;
  onRefusal: (name: string, cause: string) => void;
}

interface Batch {
  files: LocalFile[];
  encoding?: string;
}

/** Gives the documents that were stored. `encoding` is for the text files that are not UTF-8. */
export async function sendFiles(
  toolyard: Toolyard,
  libraryId: string,
  files: LocalFile[],
  encoding: string | undefined,
  { onProgress, onRefusal }: Listener,
): Promise<Document[]> {
  const send = async (batch: Batch): Promise<Document[]> => {
    try {
      const blobs = await Promise.all(
        batch.files.map(async ({ path, name }) => new File([await openAsBlob(path)], name)),
      );
      const upload = (): Promise<{ items: Document[] }> =>
        toolyard.libraries.documents.upload(libraryId, blobs, { encoding: batch.encoding });
      return (await patiently(upload)).items;
    } catch (error) {
      if (error instanceof ToolyardError && error.status && FINAL_STATUSES.has(error.status)) throw error;
      // A file that is written to while it is sent breaks the request, as a lost server does. This tells which it was.
      if (error instanceof ToolyardError && !error.status) await toolyard.libraries.get(libraryId);
      const [only, second] = batch.files;
      if (only && !second) {
        onRefusal(only.name, messageOf(error));
        return [];
      }
      const stored: Document[] = [];
      for (const file of batch.files) stored.push(...(await send({ ...batch, files: [file] })));
      return stored;
    }
  };

  const stored: Document[] = [];
  let sent = 0;
  for (const batch of await batchesOf(files, encoding)) {
    if (batch.files[0]) onProgress(sent, batch.files[0]);
    stored.push(...(await send(batch)));
    sent += batch.files.length;
  }
  return stored;
}

async function batchesOf(files: LocalFile[], otherEncoding: string | undefined): Promise<Batch[]> {
  const batches: Batch[] = [];
  for (const file of files) {
    const encoding = otherEncoding && (await needsEncoding(file)) ? otherEncoding : undefined;
    const last = batches.at(-1);
    const bytes = last?.files.reduce((sum, { size }) => sum + size, file.size) ?? 0;
    if (last && last.encoding === encoding && last.files.length < BATCH_FILES && bytes <= BATCH_BYTES)
      last.files.push(file);
    else batches.push({ files: [file], encoding });
  }
  return batches;
}

/** Text that is not UTF-8 and doesn't say what it is. A file that can't be read fails when it is sent. */
async function needsEncoding({ name, path }: LocalFile): Promise<boolean> {
  const bytes = TEXT_FILE.test(name) ? await readFile(path).catch(() => undefined) : undefined;
  if (!bytes || isUtf8(bytes)) return false;
  const opening = bytes.toString('latin1', 0, DECLARATION_BYTES);
  return !(HTML_FILE.test(name) && /<meta[^>]+charset\s*=\s*["']?(?!utf-?8)\w/i.test(opening));
}
