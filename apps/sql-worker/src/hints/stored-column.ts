import type { StoredOrigin } from './filters.js';
import { type ColumnKind, kindOf, ownName, type Statement } from './statement.js';

/** How many of a column's values are fetched to choose the nearest from. */
const CANDIDATES = 200;
const MAX_FRAGMENTS = 8;
const VALUE_CHARS = 200;

/** Asks the database about one column's values, in SQL that both dialects read alike. */
export class StoredColumn {
  /** As a hint names it. */
  readonly label: string;
  readonly kind: ColumnKind;
  /** Some of its values, from the stored profile. */
  readonly known: string[];
  /** It held no others when it was profiled. */
  readonly isFullyKnown: boolean;
  private readonly table: string;
  private readonly column: string;
  private readonly wrappers: string[];

  constructor(
    { table, column, wrappers }: StoredOrigin,
    private readonly statement: Statement,
  ) {
    const { text } = statement;
    this.wrappers = wrappers;
    this.label = this.wrap(`${table.name}.${column.name}`);
    this.kind = kindOf(column.type);
    this.known = wrappers.length === 0 ? (column.values ?? []) : [];
    this.isFullyKnown = column.complete === true;
    const path = ownName(table) === table.name ? [table.name] : [table.schema ?? '', ownName(table)];
    this.table = path.map((part) => text.name(part)).join('.');
    this.column = text.name(column.name);
  }

  /**
   * Whether any row passes each test, such as `= 'paid'`. The database compares, so its collation counts.
   * `asText` is for an enum, which refuses to be compared with what is none of its labels.
   */
  async passes(tests: string[], asText: boolean): Promise<boolean[] | undefined> {
    const operand = this.wrap(asText || this.wrappers.length > 0 ? this.text : this.column);
    const checks = tests.map((test) => `EXISTS (SELECT 1 FROM ${this.table} WHERE ${operand} ${test})`);
    const [row] = (await this.rows(`SELECT ${checks.join(', ')}`)) ?? [];
    return row?.map((found) => Number(found) === 1);
  }

  /** The values that share the most with the wanted ones. `isAll` if the column has no others. */
  async resembling(wanted: string[]): Promise<{ values: string[]; isAll: boolean }> {
    const { text } = this.statement;
    const shared = wanted
      .flatMap(fragmentsOf)
      .map((part) => `CASE WHEN lower(v) LIKE ${text.literal(`%${part}%`)} THEN 1 ELSE 0 END + `);
    const rows = await this.rows(
      `SELECT left(v, ${VALUE_CHARS}) FROM (SELECT DISTINCT ${this.wrap(this.text)} AS v FROM ${this.table}) stored_values ` +
        `WHERE v IS NOT NULL ORDER BY ${shared.join('')}0 + 0 DESC, char_length(v), v LIMIT ${CANDIDATES}`,
    );
    return rows
      ? { values: rows.map(([value]) => String(value)), isAll: rows.length < CANDIDATES }
      : { values: this.known, isAll: false };
  }

  /** The values next below and next above a number or a time. */
  async neighbours(literal: string): Promise<string[]> {
    const side = (extreme: string, sign: string): string =>
      `(SELECT ${extreme}(${this.column}) FROM ${this.table} WHERE ${this.column} ${sign} ${literal})`;
    const [row = []] = (await this.rows(`SELECT ${side('max', '<')}, ${side('min', '>')}`)) ?? [];
    return row.filter((value) => value !== null).map(String);
  }

  /** MySQL reads any value as text where it needs to, and a cast would change its collation. */
  private get text(): string {
    return this.statement.text.isPostgres ? `CAST(${this.column} AS text)` : this.column;
  }

  private wrap(operand: string): string {
    return this.wrappers.reduce((inner, wrapper) => `${wrapper}(${inner})`, operand);
  }

  private async rows(sql: string): Promise<unknown[][] | undefined> {
    const outcome = await this.statement.probe(sql);
    return typeof outcome === 'string' ? undefined : outcome.rows;
  }
}

/** Short stretches from all along a value. A misspelling spoils only some of them. */
function fragmentsOf(value: string): string[] {
  const words = value.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const fragments = words.flatMap((word) => {
    const letters = Array.from(word);
    const size = /\p{Script=Han}/u.test(word) ? 1 : Math.min(letters.length, letters.length > 5 ? 3 : 2);
    return letters.slice(size - 1).map((_, start) => letters.slice(start, start + size).join(''));
  });
  const step = Math.ceil(fragments.length / MAX_FRAGMENTS);
  return fragments.filter((_, index) => index % step === 0);
}
