import type { SqlDialect, Table } from '@toolyard/contracts';
import { spellingsIn } from './words.js';

export interface TableName extends Pick<Table, 'pg_table_name' | 'display_name'> {
  /** Both are left out for an upload. */
  source?: string | undefined;
  dialect?: SqlDialect | undefined;
}

export interface Column {
  name: string;
  /** An upload's type. A source's column has the nearest of those, or else `other`. */
  type: string;
  comment: string | null;
}

export type TableShape = TableName & { columns: Column[] };

/** A column, or the day, month or year of one. */
export interface Field {
  column: Column;
  period?: (typeof PERIODS)[number];
}

const PERIODS = [
  { name: 'day', words: ['day', 'daily', '天', '日'], format: 'YYYY-MM-DD' },
  { name: 'month', words: ['month', 'monthly', '月份', '月'], format: 'YYYY-MM' },
  { name: 'year', words: ['year', 'yearly', '年份', '年'], format: 'YYYY' },
];

export const isKey = ({ name }: Column): boolean => /(^|_)id$|编号$/.test(name);
export const isNumber = ({ type }: Column): boolean => type === 'integer' || type === 'numeric';
export const isDate = ({ type }: Column): boolean => type === 'date' || type === 'timestamp';

const SOURCE_TYPES: [RegExp, string][] = [
  [/\[\]$/, 'other'],
  // MySQL's boolean.
  [/^(boolean|tinyint\(1\))/, 'boolean'],
  [/^(tiny|small|medium|big)?int(eger)?\b/, 'integer'],
  [/^(numeric|decimal|double|real|float)\b/, 'numeric'],
  [/^date$/, 'date'],
  [/^(timestamp|datetime)\b/, 'timestamp'],
  [/^(character|(var)?char|(tiny|medium|long|ci)?text|enum|uuid)\b/, 'text'],
];

export function withUploadTypes(table: TableShape): TableShape {
  const typeOf = (type: string): string =>
    SOURCE_TYPES.find(([pattern]) => pattern.test(type))?.[1] ?? 'other';
  return { ...table, columns: table.columns.map((column) => ({ ...column, type: typeOf(column.type) })) };
}

/** How the text spells the table's name, if it has it. */
export function tableSpellings({ pg_table_name, display_name }: TableName, text: string): string[] {
  const names = [pg_table_name, display_name, display_name.replace(/(表|记录|数据|明细)$/, '')];
  return names.flatMap(spellingsIn(text));
}

/** The fields that the text names, by its spelling. A name that fits two of them names neither. */
export function fieldsNamed(table: TableShape, text: string): Map<string, Field> {
  const spellingsOf = spellingsIn(text);
  const fits = new Map<string, Field[]>();
  // A whole name comes before a period, and a period before a short name.
  const kinds: [Field, string[]][][] = [
    table.columns.map((column) => [{ column }, wholeNames(column)]),
    table.columns
      .filter(isDate)
      .flatMap((column) => PERIODS.map((period): [Field, string[]] => [{ column, period }, period.words])),
    table.columns.map((column) => [{ column }, shortNames(column, table)]),
  ];
  for (const kind of kinds) {
    const taken = new Set(fits.keys());
    for (const [field, names] of kind) {
      for (const spelling of new Set(names.flatMap(spellingsOf))) {
        if (!taken.has(spelling)) fits.set(spelling, [...(fits.get(spelling) ?? []), field]);
      }
    }
  }
  return new Map(
    [...fits].flatMap(([spelling, [field, other]]) => (field && !other ? [[spelling, field]] : [])),
  );
}

/** An upload's comment holds the file's heading, perhaps with a unit in brackets. */
function wholeNames({ name, comment }: Column): string[] {
  return comment ? [name, comment, comment.replace(/[(（][^)）]*[)）]$/, '')] : [name];
}

/** "City" for `city_name`, "price" for `unit_price`, and "sales" for the `amount` in a table of sales. */
function shortNames({ name }: Column, { pg_table_name }: TableShape): string[] {
  if (pg_table_name === 'sales' && /^(amount|revenue|total)$/.test(name)) return [pg_table_name];
  const short =
    /^(.+)(?:_name|_id|名称|编号)$|^(?!(?:non?|not|ex|pre|post)_)[a-z]+_([a-z]+)$|^[^不非未]{2}(\p{sc=Han}{2})$/u;
  return short.exec(name)?.slice(1).filter(Boolean) ?? [];
}
