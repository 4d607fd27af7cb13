import { toolError, type ToolResult } from '@toolyard/contracts';
import type { LibrarySummary } from './document-records.js';

const NAMED_AT_MOST = 30;

/** The libraries that a tool's `library` argument leaves: the one of that name or id, or all if it names none. */
export function narrowLibraries(
  libraries: LibrarySummary[],
  wanted: string | undefined,
): { libraries: LibrarySummary[]; refusal?: never } | { refusal: ToolResult } {
  if (!wanted) return { libraries };
  const key = wanted.normalize().toLowerCase();
  const found =
    libraries.find(({ id }) => id === key) ?? libraries.find(({ name }) => name.toLowerCase() === key);
  if (found) return { libraries: [found] };
  const names = libraries.slice(0, NAMED_AT_MOST).map(({ name }) => JSON.stringify(name));
  const way = names.length > 0 ? `Name one of ${names.join(', ')}, or leave` : 'Leave';
  const message = `There is no library ${JSON.stringify(wanted)}. ${way} the argument out.`;
  return { refusal: toolError('unknown_library', message) };
}
