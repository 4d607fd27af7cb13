import type { Document } from '@toolyard/client';
import type { LocalFile, Passed } from './folder.js';

/** Below this many, deleting most of a library is too likely to be meant. */
const MASS_DELETION = 10;

export interface HashedFile extends LocalFile {
  sha256: string;
}

export interface Differences {
  added: HashedFile[];
  changed: HashedFile[];
  /** The documents that have their file's bytes, whatever became of them. */
  same: Document[];
  empty: HashedFile[];
  /** The documents whose name the folder lacks. */
  absent: Document[];
}

/** `documents` are oldest first. What lies at or under a `passed` name is unknown, and so never absent. */
export function compare(
  files: HashedFile[],
  passed: Passed[],
  documents: Document[],
  triesAgain: (failed: HashedFile) => boolean,
): Differences {
  const latest = new Map(documents.map((document) => [document.filename, document]));
  const differences: Differences = { added: [], changed: [], same: [], empty: [], absent: [] };
  for (const file of files) {
    const document = latest.get(file.name);
    if (!document) differences[file.size > 0 ? 'added' : 'empty'].push(file);
    else if (document.sha256 !== file.sha256 || (document.status === 'failed' && triesAgain(file)))
      differences.changed.push(file);
    else differences.same.push(document);
  }

  const present = new Set([...files, ...passed].map(({ name }) => name));
  const unknown = new Set(passed.map(({ name }) => name));
  const liesInUnknown = (name: string): boolean =>
    name.split('/').some((_, depth, parts) => unknown.has(parts.slice(0, depth).join('/')));
  differences.absent = documents.filter(({ filename }) => !present.has(filename) && !liesInUnknown(filename));
  return differences;
}

/** Why the deletions look like those of a wrong or unmounted folder, if they do. A file that has moved is no loss. */
export function whySuspect(
  files: HashedFile[],
  absent: Document[],
  documents: Document[],
): string | undefined {
  const hashes = new Set<string | null>(files.map(({ sha256 }) => sha256));
  const lost = absent.filter(({ sha256 }) => !hashes.has(sha256)).length;
  if (lost === 0) return undefined;
  if (files.length === 0) return 'The folder has no documents';
  if (lost === documents.length) return "The folder has none of the library's documents";
  return lost > MASS_DELETION && 2 * lost > documents.length
    ? `The folder lacks ${lost} of the library's ${documents.length} documents`
    : undefined;
}
