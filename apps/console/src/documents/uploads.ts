import { ToolyardError } from '@toolyard/client';
import { report, toast } from '../state/actions.js';
import { lifetime } from '../state/identity.js';
import { refresh } from '../state/queries.js';
import { savedStore } from '../state/saved.js';
import { uploader } from '../state/uploader.js';
import { currentText } from '../text/index.js';
import { documentsOf, type Holder } from './holder.js';

export interface Upload {
  id: number;
  holder: Holder;
  name: string;
  size: number;
  /** Lost when the page is loaded again, after which only the user can give it back. */
  file?: File;
  encoding: string | undefined;
  fraction: number;
  /** Why it didn't arrive. It then waits to be tried again or dismissed. */
  error?: unknown;
}

const INTERRUPTED = { code: 'upload_interrupted', message: '' };

/** The files that have not reached the server. */
export const uploads = savedStore<Upload[]>('uploads', (saved) => JSON.parse(saved ?? '[]'), {
  write(all) {
    const missing = all.filter((each) => !isRefused(each));
    return missing.length === 0
      ? ''
      : JSON.stringify(missing.map((each) => ({ ...each, file: undefined, error: INTERRUPTED })));
  },
  perTab: true,
});

/** Above the ids that an earlier page left. */
let lastId = Date.now();

/** One request a file, so that each appears as it arrives and a refusal costs only that one. */
export async function uploadDocuments({ kind, id }: Holder, files: File[], encoding?: string): Promise<void> {
  const holder = { kind, id };
  const added = files.map((file) => ({
    id: ++lastId,
    holder,
    name: file.name,
    size: file.size,
    file,
    encoding,
    fraction: 0,
  }));
  // Choosing a file again is a way to retry it.
  const isRetried = (old: Upload): boolean =>
    !!old.error && old.holder.id === id && files.some(({ name }) => name === old.name);
  uploads.set([...uploads.get().filter((old) => !isRetried(old)), ...added]);
  for (const upload of added) await send(upload, upload.file);
}

/** Safe to repeat: if only the reply was lost, the server knows the file again. */
export async function send(upload: Upload, file: File): Promise<void> {
  const { holder, encoding } = upload;
  change(upload, { fraction: 0, error: undefined });
  try {
    const api = uploader((fraction) => change(upload, { fraction }));
    const { items, duplicates } = await documentsOf(holder, api).upload(holder.id, [file], {
      encoding,
      // In a library a name stands for a document, so a new version counts even if another name has its bytes.
      copies: holder.kind === 'libraries' ? 'keep' : 'skip',
    });
    const held = items.find(({ file_id }) => duplicates.includes(file_id));
    if (held)
      toast.set({ tone: 'success', message: currentText().documents[holder.kind].duplicate(held.filename) });
    dismiss(upload);
  } catch (error) {
    change(upload, { error });
    report(error);
  }
  refresh('documents', holder.kind);
}

export function dismiss({ id }: Upload): void {
  uploads.set(uploads.get().filter((each) => each.id !== id));
}

/** Whether the server has turned the file down, as opposed to never getting it. */
export function isRefused({ error }: Upload): boolean {
  return error instanceof ToolyardError && [400, 403, 404, 413].includes(error.status ?? 0);
}

function change({ id }: Upload, changes: Partial<Upload>): void {
  uploads.set(uploads.get().map((each) => (each.id === id ? { ...each, ...changes } : each)));
}

// Switching the workspace leaves the page too.
addEventListener('beforeunload', (event) => {
  if (!lifetime.aborted && uploads.get().some(({ error }) => !error)) event.preventDefault();
});
