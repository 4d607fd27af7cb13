import { isUtf8 } from 'node:buffer';
import { openAsBlob } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { type Document, type Toolyard, ToolyardError } from '@toolyard/client';
import { messageOf } from '@toolyard/platform/text';
import { patiently } from '../remote/patiently.js';
import type { LocalFile } from './folder.js';

const BATCH_FILES = 20;
const BATCH_BYTES = 16 * 2 ** 20;
const TEXT_FILE = /\.(x?html|htm|md|markdown|mdx|txt|text|log|rst)$/i;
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
      const upload = () =>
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
    const isOther =
      otherEncoding && TEXT_FILE.test(file.name) && !(await readFile(file.path).then(isUtf8, () => true));
    const encoding = isOther ? otherEncoding : undefined;
    const last = batches.at(-1);
    const bytes = last?.files.reduce((sum, { size }) => sum + size, file.size) ?? 0;
    if (last && last.encoding === encoding && last.files.length < BATCH_FILES && bytes <= BATCH_BYTES)
      last.files.push(file);
    else batches.push({ files: [file], encoding });
  }
  return batches;
}
