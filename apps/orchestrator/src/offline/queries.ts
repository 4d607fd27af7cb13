import { sqlName } from '@toolyard/agent';
import { escapeIdentifier, escapeLiteral } from 'pg';
import { type Field, fieldsNamed, isKey, type TableShape, tableSpellings } from './names.js';
import type { Captures } from './plan.js';
import type { Aggregate, Summary } from './summary.js';
import { joinWords, wordsAsTyped } from './words.js';

const PREVIEWED_ROWS = 20;

const middle = (column: string, order: string): string =>
  `(percentile_disc(0.5) WITHIN GROUP (ORDER BY ${column} ${order}))::numeric`;

const EXPRESSIONS: Record<Aggregate, (column: string) => string> = {
  // Four places would turn the average of very small values into 0.
  average: (column) => `round(avg(${column}), greatest(4, max(scale(${column})) + 1))`,
  // percentile_cont works in doubles, which gives 0.15000000000000002 for 0.1 and 0.2.
  median: (column) => `trim_scale((${middle(column, 'ASC')} + ${middle(column, 'DESC')}) * 0.5)`,
  total: (column) => `sum(${column})`,
  highest: (column) => `max(${column})`,
  lowest: (column) => `min(${column})`,
  count: (column) => `count(DISTINCT ${column})`,
};

/** Undefined where the table's dialect has no plain way to say it. */
export function summaryQuery(summary: Summary): string | undefined {
  return (summary.table.dialect ?? 'PostgreSQL') === 'PostgreSQL'
    ? postgresQuery(summary)
    : mysqlQuery(summary);
}

function postgresQuery({ table, aggregate, measure, group, end, limit }: Summary): string {
  // A source's table comes with its schema, and quoted.
  const from = `FROM ${table.source ? table.pg_table_name : escapeIdentifier(table.pg_table_name)}`;
  const column = measure && escapeIdentifier(measure);
  const ranked = (by: string): string =>
    `ORDER BY ${by}${end === 'top' ? ' DESC' : ''} NULLS LAST FETCH FIRST ${limit} ROWS WITH TIES`;
  if (!aggregate) return `SELECT * ${from} ${column ? ranked(column) : `LIMIT ${limit ?? PREVIEWED_ROWS}`}`;

  const alias = escapeIdentifier(`${aggregate}_${measure}`);
  // A source may have doubles, which can't be rounded to places.
  const exact = table.source && aggregate === 'average' ? '::numeric' : '';
  const value = column ? `${EXPRESSIONS[aggregate](column + exact)} AS ${alias}` : 'count(*) AS count';
  if (!group) return `SELECT ${value} ${from}`;
  const name = escapeIdentifier(group.column.name);
  const key = group.period ? `to_char(${name}, '${group.period.format}') AS "${group.period.name}"` : name;
  const order = group.column.type === 'text' ? 'ORDER BY 2 DESC NULLS LAST, 1' : 'ORDER BY 1';
  return `SELECT ${key}, ${value} ${from} GROUP BY 1 ${end ? ranked('2') : order}`;
}

function mysqlQuery({ table, aggregate, measure, group, end, limit }: Summary): string | undefined {
  // MySQL has neither percentiles nor WITH TIES.
  if (aggregate === 'median' || end) return undefined;
  const quoted = (name: string): string => sqlName(name, 'MySQL');
  const from = `FROM ${table.pg_table_name}`;
  if (!aggregate) return `SELECT * ${from} LIMIT ${limit ?? PREVIEWED_ROWS}`;

  const expression =
    aggregate === 'average' ? (column: string): string => `avg(${column})` : EXPRESSIONS[aggregate];
  const value = measure
    ? `${expression(quoted(measure))} AS ${quoted(`${aggregate}_${measure}`)}`
    : 'count(*) AS `count`';
  if (!group) return `SELECT ${value} ${from}`;
  const name = quoted(group.column.name);
  // A period's format is as long as the start of an ISO date that it keeps.
  const key = group.period
    ? `left(${name}, ${group.period.format.length}) AS ${quoted(group.period.name)}`
    : name;
  return `SELECT ${key}, ${value} ${from} GROUP BY 1 ORDER BY ${group.column.type === 'text' ? '2 DESC, 1' : '1'}`;
}

/** "Set the region of order 10001 to West" */
export const EDIT = {
  english: /^(?:set|change|update) (?<column>.+?) (?:of|for) (?<row>.+?) #?(?<id>\d+) to (?<value>.+?)\.?$/i,
  chinese: /^请?[把将](?<row>.+?)(?<id>\d+) ?的(?<column>.+?)(?:改为|改成|设为) ?(?<value>.+?)。?$/,
};

/** Undefined unless every word fits this table: a write is not guessed at. */
export function editQuery(edit: Captures, table: TableShape): string | undefined {
  const { column = '', row = '', id = '', value = '' } = edit;
  const spelling = (text: string): string => joinWords(wordsAsTyped(text)).toLowerCase().replace(/^the /, '');
  const field = (text: string): Field | undefined => fieldsNamed(table, text).get(spelling(text));
  const [target, named] = [field(column), field(row)?.column];
  const namesTable = tableSpellings(table, row).includes(spelling(row));
  const key = named && isKey(named) ? named : table.columns.find(({ name }) => namesTable && name === 'id');
  if (!target || target.period || !key) return undefined;

  const literal = escapeLiteral(value.replace(/^["'“](.*)["'”]$/, '$1'));
  const change = `${escapeIdentifier(target.column.name)} = ${literal}`;
  const match = `${escapeIdentifier(key.name)} = ${escapeLiteral(id)}`;
  return `UPDATE ${escapeIdentifier(table.pg_table_name)} SET ${change} WHERE ${match}`;
}
