import type { IndexedQuery } from '@toolyard/agent';
import { type JsonObject, Rows, SqlDialect, Table } from '@toolyard/contracts';
import { z } from 'zod';
import { quoteDocuments } from './document-plans.js';
import { unknownWords } from './grammar.js';
import { markdownTable, paragraphs, plain } from './markdown.js';
import { fieldsNamed, type TableName, type TableShape, tableSpellings, withUploadTypes } from './names.js';
import type { Phrases } from './phrases.js';
import { call, type Captures, type Plan, type Situation, StepFailed } from './plan.js';
import { editQuery, summaryQuery } from './queries.js';
import { summariesOf, type Summary } from './summary.js';

const SHOWN_ROWS = 50;
const TABLES_AT_ONCE = 25;
const WRITE = /^(?:update|insert\s+into|delete\s+from)\s+(?:"([^"]+)"|([^\s(;]+))/i;

const Named = Table.pick({ pg_table_name: true, display_name: true });
const Listed = Named.extend({ column_count: z.int(), row_count: z.number().nullable() });
const Place = z.object({ source: z.string().optional(), dialect: SqlDialect.optional() });
const Listing = Place.extend({ tables: z.array(Listed).catch([]) });
const Column = z.object({ name: z.string(), type: z.string(), comment: z.string().nullable() });
const Schema = Place.extend({ table: Named.extend({ columns: z.array(Column) }) });
const Hints = z.array(z.string()).catch([]);
const QueryResult = Rows.extend({ total_rows: z.int() });

export function* listTables(situation: Situation): Plan {
  const { phrases } = situation;
  const { tables, isCut } = yield* listing(situation);
  if (tables.length === 0) return phrases.noTables;
  const rows = tables.map((it) => [
    labelOf(it),
    it.pg_table_name,
    it.column_count,
    it.source && it.row_count !== null ? `≈ ${it.row_count}` : it.row_count,
  ]);
  return paragraphs(phrases.tables, markdownTable(phrases.tableHeadings, rows), isCut && phrases.moreTables);
}

export function* describeTables(situation: Situation): Plan {
  const { question, phrases } = situation;
  const sections = (yield* readSchemas(yield* tablesFor(situation), question, () => true)).flatMap(
    (table) => {
      const rows = table.columns.map(({ name, type, comment }) => [name, type, comment]);
      return [phrases.columnsOf(plain(labelOf(table))), markdownTable(phrases.columnHeadings, rows)];
    },
  );
  return paragraphs(...sections) || phrases.noTables;
}

/** Gives figures only for a question that it understands whole. Undefined if it names nothing in any table. */
export function* queryTable(situation: Situation): Plan<string | undefined> {
  const { question, phrases, offered } = situation;
  if (!offered.has('inspect_tables')) return undefined;
  const shaped = (read: TableShape[]): TableShape[] =>
    read.map((table) => (table.source ? withUploadTypes(table) : table));
  const isAnswerable = (read: TableShape[]): boolean => summariesOf(question, shaped(read)).length > 0;
  const tables = shaped(yield* readSchemas(yield* tablesFor(situation), question, isAnswerable));
  const summaries = summariesOf(question, tables);
  const [summary] = summaries;
  if (!summary) return yield* decline(situation, tables);
  if (summaries.length > 1)
    return paragraphs(phrases.whichTable, columnLists(summaries.map(({ table }) => table)));

  // The team's definition may filter or compute, so the column of that name would give another figure.
  const definedTerm = definedTermOf(situation);
  if (definedTerm && (summary.aggregate || summary.measure)) return definedTerm;
  const sql = summaryQuery(summary);
  if (!sql) return phrases.notInMysql;

  const title = titleOf(summary, phrases);
  const charts = summary.aggregate !== undefined && offered.has('recommend_chart');
  return paragraphs(
    plain(phrases.inTable(title, labelOf(summary.table))),
    yield* query({ sql, source: summary.table.source }, phrases, charts && { title, query_intent: question }),
  );
}

/** Says what was computed, in the table's own names. */
function titleOf({ aggregate, measure, group, end, limit = 1 }: Summary, phrases: Phrases): string {
  const ranked = (title: string): string => (end ? phrases.ranked(title, end, limit) : title);
  if (!aggregate) return measure ? ranked(phrases.grouped(phrases.rows, measure)) : phrases.preview;
  const value = measure ? phrases.measured(phrases.aggregates[aggregate], measure) : phrases.rowCount;
  return ranked(group ? phrases.grouped(value, group.period?.name ?? group.column.name) : value);
}

/** Names what it did not understand, for the table that leaves the least. The documents may answer instead. */
function* decline(situation: Situation, tables: TableShape[]): Plan<string | undefined> {
  const { question, phrases } = situation;
  const candidates = tables.flatMap((table) => {
    const [names, fields] = [tableSpellings(table, question), fieldsNamed(table, question)];
    // Any table with a date has days, and "How many days of leave do I get?" is not about it.
    const isNamed = names.length > 0 || [...fields.values()].some(({ period }) => !period);
    return isNamed ? [{ table, unknown: unknownWords(question, [...names, ...fields.keys()]) }] : [];
  });
  const [closest] = candidates.sort((a, b) => a.unknown.join('').length - b.unknown.join('').length);
  if (!closest) return undefined;
  const { table, unknown } = closest;
  const reason = unknown.length > 0 ? phrases.unknownWords(unknown.map(plain)) : phrases.unclear;
  const quotes = yield* quoteDocuments(situation);
  const refusal = definedTermOf(situation) ?? paragraphs(reason, phrases.askAgain, columnLists([table]));
  return paragraphs(refusal, quotes ?? false);
}

function definedTermOf({ data, phrases }: Situation): string | undefined {
  const [term] = data?.termsUsed ?? [];
  return term && phrases.definedTerm(plain(term.term), plain(term.definition));
}

export function* editCell(situation: Situation, edit: Captures): Plan {
  const { phrases } = situation;
  const all = yield* tablesFor(situation);
  const uploads = all.filter(({ source }) => !source);
  if (uploads.length === 0 && all.length > 0) return phrases.readOnly;
  const tables = yield* readSchemas(uploads, edit.row ?? '', (read) =>
    read.some((table) => editQuery(edit, table)),
  );
  for (const table of tables) {
    const sql = editQuery(edit, table);
    if (sql) return yield* write(table.pg_table_name, sql, phrases);
  }
  return tables.length > 0 ? paragraphs(phrases.noColumns, columnLists(tables)) : phrases.noTables;
}

export function runSql({ phrases, offered }: Situation, { sql = '' }: Captures): Plan {
  const [, quoted, bare] = WRITE.exec(sql) ?? [];
  const table = quoted ?? bare?.toLowerCase();
  return table ? write(table, sql, phrases) : query({ sql }, phrases, offered.has('recommend_chart') && {});
}

export function* runVerified({ question, phrases, offered }: Situation, verified: IndexedQuery): Plan {
  const { sql, source, broken } = verified;
  if (broken) return phrases.brokenQuery(broken.name && plain(broken.name));
  const chart = offered.has('recommend_chart') && { title: verified.question, query_intent: question };
  return paragraphs(phrases.verifiedQuery, yield* query({ sql, source }, phrases, chart));
}

export function showRows(result: unknown, phrases: Phrases): string | undefined {
  const { columns = [], rows = [], total_rows = 0 } = QueryResult.safeParse(result).data ?? {};
  if (rows.length === 0) return undefined;
  const shown = rows.slice(0, SHOWN_ROWS);
  const note = shown.length < total_rows && phrases.firstRows(shown.length, total_rows);
  return paragraphs(markdownTable(columns, shown), note);
}

function* query(input: JsonObject, phrases: Phrases, chart: JsonObject | false = false): Plan {
  const result = yield* call('execute_sql', input);
  const { columns = [], rows = [] } = Rows.safeParse(result).data ?? {};
  // The rows are the answer, so a chart that fails is passed over.
  if (chart && rows.length > 1 && columns.length > 1) yield [{ name: 'recommend_chart', arguments: chart }];
  // Such as that row security may have hidden rows. A figure must not stand without it.
  const hints = Hints.parse(result.hints).map((hint) => `> ${plain(hint)}`);
  return paragraphs(showRows(result, phrases) ?? result.message, ...hints);
}

function* write(table_name: string, sql: string, phrases: Phrases): Plan {
  const { affected_rows, message } = yield* call('modify_user_data', { table_name, sql });
  return typeof affected_rows === 'number' ? phrases.changed(affected_rows) : message;
}

function columnLists(tables: TableShape[]): string {
  const lines = tables.map((it) => `${labelOf(it)}: ${it.columns.map(({ name }) => name).join(', ')}`);
  return lines.map((line) => `- ${plain(line)}`).join('\n');
}

function labelOf({ display_name, source }: TableName): string {
  return source ? `${display_name} (${source})` : display_name;
}

type ListedTable = TableName & z.infer<typeof Listed>;

/** The uploads and every source's tables, as far as a result shows them. */
function* listing({ data }: Situation, keyword?: string): Plan<{ tables: ListedTable[]; isCut: boolean }> {
  const places = data?.sources.length ? data.sources.map(({ name }) => name ?? undefined) : [undefined];
  const results = yield places.map((source) => ({ name: 'inspect_tables', arguments: { source, keyword } }));
  const tables = results.flatMap((result) => {
    if (result.status === 'error') throw new StepFailed('inspect_tables', result);
    const { tables: listed, ...place } = Listing.parse(result);
    return listed.map((table) => ({ ...table, ...place }));
  });
  return { tables, isCut: results.some(({ cut }) => cut !== undefined) };
}

/** All tables or, where they are too many to list, those that a search for the question finds. */
function* tablesFor(situation: Situation): Plan<ListedTable[]> {
  const { tables, isCut } = yield* listing(situation);
  return isCut ? (yield* listing(situation, situation.question)).tables : tables;
}

/** In batches to read together: those that the text names, then up to 75 others. */
function likelyTables(tables: TableName[], text: string): TableName[][] {
  const named = tables.filter((table) => tableSpellings(table, text).length > 0);
  const others = tables.filter((table) => !named.includes(table));
  const batches = [named, others, others.slice(TABLES_AT_ONCE), others.slice(2 * TABLES_AT_ONCE)];
  return batches.map((batch) => batch.slice(0, TABLES_AT_ONCE)).filter((batch) => batch.length > 0);
}

/** Reads the likely tables' columns, a batch in each round, until those read are enough. */
function* readSchemas(
  tables: TableName[],
  text: string,
  areEnough: (read: TableShape[]) => boolean,
): Plan<TableShape[]> {
  const read: TableShape[] = [];
  for (const batch of likelyTables(tables, text)) {
    const inputs = batch.map(({ pg_table_name, source }) => ({ table_name: pg_table_name, source }));
    const results = yield inputs.map((input) => ({ name: 'inspect_table_schema', arguments: input }));
    for (const result of results) {
      if (result.error === 'source_unreachable') throw new StepFailed('inspect_table_schema', result);
      const { table, ...place } = Schema.safeParse(result).data ?? {};
      if (table) read.push({ ...table, ...place });
    }
    if (areEnough(read)) break;
  }
  return read;
}
