import type { TableProfile } from '@toolyard/contracts';
import type { Caps } from '../connections/capped-query.js';
import type { Select } from '../lineage/syntax.js';
import type { QueryOutcome } from '../sources/sql-source.js';
import type { SqlText } from './sql-text.js';

/** What each check works on: a statement that has run, bound to the catalogue. */
export interface Statement {
  text: SqlText;
  selects: Select[];
  /** Runs a query as the caller. Gives `late` once the time for checks is up or the source is busy, and `failed` for any error. */
  probe: (sql: string, caps?: Caps) => Promise<QueryOutcome | 'late' | 'failed'>;
}

export type ColumnKind = 'integer' | 'number' | 'time' | 'text' | 'other';

/** The first that fits a type's name. An enum or a domain can have any name, so what is left is taken for text. */
const KINDS: [RegExp, ColumnKind][] = [
  [
    /\[\]$|^(bool(ean)?|bit|jsonb?|xml|bytea|\w*blob|(var)?binary|interval|money|geometry|point|set|array)\b/i,
    'other',
  ],
  [/^((tiny|small|medium|big)?int(eger|[248])?)\b/i, 'integer'],
  [/^(numeric|decimal|real|double|float[48]?|year)\b/i, 'number'],
  [/^(date|datetime|time|timetz|timestamp|timestamptz)\b/i, 'time'],
];

export function kindOf(type: string): ColumnKind {
  return KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? 'text';
}

/** A table's name without its schema. */
export function ownName({ name, schema }: TableProfile): string {
  return schema !== undefined && name.startsWith(`${schema}.`) ? name.slice(schema.length + 1) : name;
}
