import type { AnnotatedTable } from '@toolyard/sources';
import type { FuncCall, RangeVar } from 'libpg-query';
import pg from 'pg';
import { checkGrowth } from '../../guard/growth/queries.js';
import { inspectTree } from '../../guard/inspect-tree.js';
import { parseStatement } from '../../guard/parse-statement.js';
import { type Branch, words } from '../../guard/parse-tree.js';
import { refusal } from '../../sql-failure.js';
import { type Output, traceOutputs } from '../../statements/quotients.js';
import { type Edit, rewrite, type Rewritten, visiblePart } from '../rewrite.js';
import { READ_ONLY, unknownTable } from '../source-session.js';
import type { SourceFunctions } from './functions.js';

const PART = String.raw`(?:"(?:[^"]|"")*"|[\w$\u0080-\uffff]+)`;
const BARE_NAME = new RegExp(PART, 'y');
const QUALIFIED_NAME = new RegExp(String.raw`${PART}[ \t\r\n]*\.[ \t\r\n]*${PART}`, 'y');

export interface GuardedStatement extends Rewritten {
  reads: AnnotatedTable[];
  outputs: Output[];
}

export const quotePostgres = (name: string): string => pg.escapeIdentifier(name);

/** The uploads' guard, and then every table is spelt out, so that the server reads just those that were checked. */
export async function guardPostgres(
  sql: string,
  tables: AnnotatedTable[],
  functions: SourceFunctions,
  maxValueBytes: number,
): Promise<GuardedStatement> {
  const { tree, target } = await parseStatement(sql, READ_ONLY);
  if (target) throw refusal(READ_ONLY);
  const ranges = inspectTree(tree, functions);
  if (checkGrowth(tree, functions, maxValueBytes).needsShortLengths)
    throw refusal('On a connected database, repeat, lpad and rpad need a constant length.');

  const offsetOf = offsetsIn(sql);
  const reads = ranges.map((range) => ({ range, table: resolve(range, tables) }));
  const edits = [
    ...reads.map(({ range, table }) => spellOut(sql, offsetOf(range.location), range, table)),
    ...bareCalls(tree)
      .filter(({ funcname = [] }) => functions.isOverloaded(words(funcname).join()))
      .map(({ location }) => offsetOf(location))
      .map((start) => ({ start, end: start, text: ' pg_catalog.' })),
  ];
  return { ...rewrite(sql, edits), reads: reads.map(({ table }) => table), outputs: traceOutputs(tree) };
}

function resolve({ catalogname, schemaname, relname }: RangeVar, tables: AnnotatedTable[]): AnnotatedTable {
  const fits = tables.filter(
    ({ definition }) =>
      definition.table === relname && (schemaname ?? definition.schema) === definition.schema,
  );
  const [table] = fits;
  if (!table || catalogname !== undefined)
    throw unknownTable([catalogname, schemaname, relname].filter(Boolean).join('.'), tables.map(asWritten));
  if (fits.length > 1)
    throw refusal(`${relname} could be ${fits.map(asWritten).join(' or ')}. Name its schema.`);
  return table;
}

function asWritten({ definition: { schema, table } }: AnnotatedTable): string {
  return [schema, table]
    .map((name) => (/^[^\dA-Z\W][^A-Z\W]*$/.test(name) ? name : quotePostgres(name)))
    .join('.');
}

function spellOut(
  sql: string,
  start: number,
  range: RangeVar,
  { definition, visible, isRestricted }: AnnotatedTable,
): Edit {
  const name = range.schemaname === undefined ? BARE_NAME : QUALIFIED_NAME;
  name.lastIndex = start;
  if (!name.test(sql))
    throw refusal(`Write ${definition.name} with nothing between its schema and its name.`);
  const reference = `${quotePostgres(definition.schema)}.${quotePostgres(definition.table)}`;
  if (!isRestricted && !definition.filters_itself) return { start, end: name.lastIndex, text: reference };
  const columns = visible.columns.map((column) => quotePostgres(column.name));
  const alias = range.alias ? '' : ` AS ${quotePostgres(definition.table)}`;
  // The planner may test the statement's conditions before the view's, and an error would quote another caller's value.
  const fence = definition.filters_itself ? ' OFFSET 0' : '';
  return { start, end: name.lastIndex, text: visiblePart(reference, columns, fence) + alias };
}

function bareCalls(tree: Branch): FuncCall[] {
  const calls: FuncCall[] = [];
  const pending = [tree];
  for (let branch = pending.pop(); branch; branch = pending.pop()) {
    if (branch.FuncCall?.funcname?.length === 1) calls.push(branch.FuncCall);
    for (const child of Object.values(branch))
      if (typeof child === 'object' && child) pending.push(child as Branch);
  }
  return calls;
}

/** The parser counts in bytes. */
function offsetsIn(sql: string): (byte: number | undefined) => number {
  const bytes = Buffer.from(sql);
  return (byte = 0) => (bytes.length === sql.length ? byte : bytes.toString('utf8', 0, byte).length);
}
