import type { AnnotatedTable, SourceConnection } from '@toolyard/sources';
import { distance } from 'fastest-levenshtein';
import type { Caps, ReceivedRows } from '../connections/capped-query.js';
import { refusal, type SqlFailure } from '../sql-failure.js';

export interface ReadRequest {
  sql: string;
  caps: Caps;
  /** All that it may read. */
  tables: AnnotatedTable[];
  /** For the source's row security. */
  sessionSettings: [name: string, value: string][];
  /** As Node names it. */
  timezone: string;
}

export interface SourceRows extends ReceivedRows {
  warnings: string[];
}

/** A connection to a source, with the guard for its dialect. Each is one layer: neither relies on the other. */
export interface SourceSession {
  readonly connection: SourceConnection;
  /** A mistake in the statement is thrown as a `SqlFailure`. A lost connection is left closed. */
  read(request: ReadRequest): Promise<SourceRows>;
}

/** Nothing ran, because what the catalogue says of a table's row security is no longer true. */
export class CatalogueOutdated extends Error {}

export const READ_ONLY = 'Only a SELECT can run here: a connected database is read-only.';
const CHOICES = 10;
const MAX_NAME_CHARS = 200;

/** The same for a table that doesn't exist and for one that wasn't chosen. */
export function unknownTable(name: string, choices: string[]): SqlFailure {
  const rest = choices.length > CHOICES ? `, and ${choices.length - CHOICES} more` : '';
  const own = (full: string): string => full.slice(full.lastIndexOf('.') + 1, MAX_NAME_CHARS).toLowerCase();
  const nearest = choices
    .map((choice) => ({ choice, away: distance(own(name), own(choice)) }))
    .sort((a, b) => a.away - b.away)
    .slice(0, CHOICES)
    .map(({ choice }) => choice);
  return refusal(
    `${name.slice(0, MAX_NAME_CHARS)} is not one of this source's tables. They are: ${nearest.join(', ')}${rest}.`,
  );
}
