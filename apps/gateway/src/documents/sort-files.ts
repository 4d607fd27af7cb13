import { Document } from '@toolyard/contracts';
import { z } from 'zod';

/** In these, the encoding decides what the text says. */
const TEXT_TYPES = new Set(['txt', 'text', 'log', 'rst', 'md', 'markdown', 'mdx', 'html', 'htm', 'xhtml']);

export const NewDocument = z.object({
  file_id: z.string(),
  filename: z.string(),
  file_type: z.string(),
  file_size: z.coerce.number(),
  encoding: z.string().nullable(),
  /** Null for a file that was too large to keep. */
  sha256: z.string().nullable(),
});
export type NewDocument = z.infer<typeof NewDocument>;

export const HeldDocument = NewDocument.extend(Document.pick({ status: true, replaces: true }).shape);
export type HeldDocument = z.infer<typeof HeldDocument>;

export interface Rules {
  /** A file takes the place of those of its name. */
  replaces: boolean;
  /** A file that is there under another name is not added. */
  skipsCopies: boolean;
}

export interface Sorted {
  /** For each given file, the id of the document that stands for it: its own, or that of an earlier copy. */
  standsFor: string[];
  /** What is to be there afterwards, of the held and the given, oldest first. */
  documents: HeldDocument[];
}

/** Decides what becomes of each file, as if they came one by one. `held` has those of the same names or bytes, oldest first. */
export function sortFiles(held: HeldDocument[], given: NewDocument[], rules: Rules): Sorted {
  let documents = held;
  const standsFor: string[] = [];
  const drop = (gone: HeldDocument[]): void => {
    documents = documents.filter((document) => !gone.includes(document));
  };

  for (const file of given) {
    const namesakes = documents.filter(({ filename }) => filename === file.filename);
    const versions = rules.replaces ? namesakes : [];
    // Skipping a new version as a copy would leave the old one to answer.
    const candidates = rules.skipsCopies && versions.length === 0 ? documents : namesakes;
    const original =
      documents.find(({ file_id }) => file_id === file.file_id) ??
      candidates.find((other) => hasSameBytes(other, file) && readsAlike(other, file));

    if (original && original.status !== 'failed' && versions.length > 0) {
      // It is the last word on its name. Until it is completed, an earlier version still answers.
      const earlier = original.status === 'completed' ? [] : versions.slice(0, versions.indexOf(original));
      const replaces = original.replaces ?? answering(earlier);
      drop(versions.filter((version) => version !== original && !earlier.includes(version)));
      documents = documents.map((document) => (document === original ? { ...original, replaces } : document));
    } else if (!original) {
      drop(
        rules.replaces
          ? versions.filter(({ status }) => status === 'failed')
          : namesakes.filter((other) => hasSameBytes(other, file)),
      );
      const replaces = answering(versions.filter((version) => documents.includes(version)));
      documents = [...documents, { ...file, status: 'pending', replaces }];
    }
    standsFor.push((original ?? file).file_id);
  }
  return { standsFor, documents };
}

/** Whether the file differs from the latest readable document of its name. */
export function isNewVersion(file: NewDocument, held: HeldDocument[]): boolean {
  const latest = held.findLast(({ filename, status }) => filename === file.filename && status !== 'failed');
  return latest !== undefined && !hasSameBytes(latest, file);
}

/** The version that a search finds. */
function answering(versions: HeldDocument[]): string | null {
  const readable = versions.filter(({ status }) => status !== 'failed');
  return (readable.findLast(({ status }) => status === 'completed') ?? readable[0])?.file_id ?? null;
}

function hasSameBytes(one: NewDocument, other: NewDocument): boolean {
  return (
    one.sha256 === other.sha256 && one.file_size === other.file_size && one.file_type === other.file_type
  );
}

function readsAlike(held: HeldDocument, { encoding, file_type }: NewDocument): boolean {
  return held.status !== 'failed' && (!encoding || encoding === held.encoding || !TEXT_TYPES.has(file_type));
}
