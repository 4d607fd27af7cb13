import type { Library, Toolyard } from '@toolyard/client';
import { printable, stdout } from '../terminal/output.js';
import { allPages } from './workspace.js';

/** By its id, or by its name in any letter case. */
export async function findLibrary(toolyard: Toolyard, wanted: string): Promise<Library | undefined> {
  const text = wanted.trim().normalize().toLowerCase();
  const all = await allPages((page) => toolyard.libraries.list(page));
  return all.find(({ id }) => id === text) ?? all.find(({ name }) => name.toLowerCase() === text);
}

export async function createLibrary(toolyard: Toolyard, name: string): Promise<Library> {
  const library = await toolyard.libraries.create({ name });
  stdout.line(printable(`Created the library ${library.name}.`));
  return library;
}
