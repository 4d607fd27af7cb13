import { type Document, type Library, type Toolyard, ToolyardError } from '@toolyard/client';
import { printable, stdout } from '../terminal/output.js';
import { patiently } from './patiently.js';
import { allPages } from './workspace.js';

export function allLibraries(toolyard: Toolyard): Promise<Library[]> {
  return allPages((page) => toolyard.libraries.list(page));
}

/** By its id, or by its name in any letter case. */
export async function findLibrary(toolyard: Toolyard, wanted: string): Promise<Library | undefined> {
  const text = wanted.trim().normalize().toLowerCase();
  const all = await allLibraries(toolyard);
  return all.find(({ id }) => id === text) ?? all.find(({ name }) => name.toLowerCase() === text);
}

export async function createLibrary(toolyard: Toolyard, name: string): Promise<Library> {
  const library = await toolyard.libraries.create({ name });
  stdout.line(printable(`Created the library ${library.name}.`));
  return library;
}

/** Oldest first. */
export function allDocuments(toolyard: Toolyard, libraryId: string): Promise<Document[]> {
  return allPages((page) => patiently(() => toolyard.libraries.documents.list(libraryId, page)));
}

/** One that has gone meanwhile, as a replaced version does, is no failure. */
export async function deleteDocument(toolyard: Toolyard, libraryId: string, fileId: string): Promise<void> {
  try {
    await patiently(() => toolyard.libraries.documents.delete(libraryId, fileId));
  } catch (error) {
    if (!(error instanceof ToolyardError) || error.status !== 404) throw error;
  }
}
