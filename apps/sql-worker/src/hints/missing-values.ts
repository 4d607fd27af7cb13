import type { Expression } from '../lineage/syntax.js';
import { fold } from '../table-search.js';
import { type Filter, filtersIn, originsOf } from './filters.js';
import { nearest } from './nearest.js';
import type { Statement } from './statement.js';
import { StoredColumn } from './stored-column.js';

/** Each takes a scan of its table, where no index has the column. */
const MAX_VALUES = 30;
const MAX_NEAREST = 5;
/** A column with no more values than this has them all listed, since the one that is meant may look nothing alike. */
const MAX_LISTED = 12;
const SHOWN_CHARS = 80;
/** Leaving these out is a precaution, which is right whether or not they occur. */
const PLACEHOLDER = /^(|na|nan|null|none|unknown|test|未知|无|空|测试)$/;
const RUN_AGAIN = 'If one of these is meant, run the query again with it.';

/** What the statement's outcome says of its filters. An enum refuses an unknown label with an error. */
export type Symptom = 'none' | 'nothing found' | 'unknown label';

/** The filters on one column, or on the several that a UNION or a USING puts together. */
interface Group {
  columns: StoredColumn[];
  filters: Filter[];
}

/** Values that a statement filters by and that their columns don't hold. Those in `found` are known to be there. */
export async function missingValues(
  statement: Statement,
  symptom: Symptom,
  found = new Set<Expression>(),
): Promise<string[]> {
  const hints: string[] = [];
  for (const group of groupsOf(statement, symptom)) {
    const doubted = group.filters.filter((filter) => !found.has(filter.value) && !isKnown(filter, group));
    const missing = await missingFrom(group.columns, doubted, statement, symptom);
    if (!missing) hints.push(...describeUnconfirmed(group, doubted, statement, symptom));
    else if (missing.length > 0)
      hints.push(...(await (isText(group) ? describeTexts : describeNumbers)(group, missing, statement)));
    // MySQL's usual collations take other spellings for the same value.
    if (statement.text.isPostgres) hints.push(...otherSpellings(group));
  }
  return hints;
}

function groupsOf(statement: Statement, symptom: Symptom): Group[] {
  const groups = new Map<string, Group>();
  let room = MAX_VALUES;
  for (const filter of statement.selects.flatMap(filtersIn)) {
    const origins = originsOf(filter.operand) ?? [];
    const stored = origins.flatMap((origin) =>
      'column' in origin ? new StoredColumn(origin, statement) : [],
    );
    const columns = [...new Map(stored.map((column) => [column.label, column])).values()];
    // The statement supplies it itself, as with coalesce(region, 'none') = 'none'.
    const mayBeSupplied = origins.some(
      (origin) =>
        'value' in origin && (filter.operator !== '=' || fold(origin.value) === fold(filter.value.value)),
    );
    if (mayBeSupplied || columns.length === 0) continue;
    if (!columns.every((column) => isWorthChecking(filter, column, symptom))) continue;
    if (room-- === 0) break;
    const group = groups.get(labelOf(columns)) ?? { columns, filters: [] };
    groups.set(labelOf(columns), group);
    if (!group.filters.some((each) => testOf(each, statement) === testOf(filter, statement)))
      group.filters.push(filter);
  }
  return [...groups.values()];
}

function isWorthChecking(filter: Filter, { kind }: StoredColumn, symptom: Symptom): boolean {
  const { operator, value, isNegated, isInList, isLabel } = filter;
  if (kind === 'text') return value.type === 'text' && /[^\s%]/.test(value.value);
  // `quantity <> 0` and `OR quantity = 0` are right whether or not there is a 0.
  return (
    kind !== 'other' &&
    operator === '=' &&
    !isNegated &&
    !isLabel &&
    (isInList || symptom === 'nothing found')
  );
}

function isKnown({ operator, value }: Filter, { columns }: Group): boolean {
  return operator === '=' && columns.some(({ known }) => known.includes(value.value));
}

/** Undefined if the database didn't say. */
async function missingFrom(
  columns: StoredColumn[],
  filters: Filter[],
  statement: Statement,
  symptom: Symptom,
): Promise<Filter[] | undefined> {
  let open = filters;
  for (const column of columns) {
    if (open.length === 0) break;
    const tests = open.map((filter) => testOf(filter, statement));
    const asText = column.kind === 'text' && (symptom === 'unknown label' || open.some(isPattern));
    const found = await column.passes(tests, asText);
    if (!found) return undefined;
    open = open.filter((_, index) => !found[index]);
  }
  return open;
}

/** For a table that is too large to search in time. Its profile may be old or a sample, so this claims less. */
function describeUnconfirmed(
  { columns }: Group,
  doubted: Filter[],
  { text }: Statement,
  symptom: Symptom,
): string[] {
  if (symptom === 'none' && !columns.every(({ isFullyKnown }) => isFullyKnown)) return [];
  const known = columns.flatMap((column) => column.known);
  return doubted
    .filter((filter) => !isPattern(filter) && !filter.isLabel)
    .slice(0, MAX_NEAREST)
    .flatMap(({ value: { value } }) => {
      // MySQL's usual collations have matched such a value.
      if (!text.isPostgres && known.some((each) => plain(each) === plain(value))) return [];
      const near = nearest(value, known).slice(0, MAX_NEAREST);
      return near.length > 0
        ? `${quoted([value])} is not among the known values of ${labelOf(columns)}. Nearest: ${quoted(near)}. ${RUN_AGAIN}`
        : [];
    });
}

async function describeTexts({ columns, filters }: Group, missing: Filter[]): Promise<string[]> {
  const values: string[] = [];
  let isAll = true;
  for (const column of columns) {
    const found = await column.resembling(missing.slice(0, MAX_NEAREST).map(({ value }) => value.value));
    values.push(...found.values.filter((value) => !values.includes(value)));
    isAll &&= found.isAll;
  }
  const present = filters.filter((filter) => !missing.includes(filter)).map(({ value }) => fold(value.value));

  return missing.flatMap((filter) => {
    const wanted = filter.value.value;
    // The statement lists several spellings to be safe, and one of them is there.
    if (present.includes(fold(wanted))) return [];
    const near = nearest(wanted, values, { asPart: isPattern(filter) }).slice(0, MAX_NEAREST);
    const isPrecaution =
      filter.isLabel || (filter.isNegated && (isPattern(filter) || PLACEHOLDER.test(fold(wanted))));
    if (isPrecaution && near.every((value) => present.includes(fold(value)))) return [];

    const others = values.filter((value) => !near.includes(value));
    const isListed = isAll && values.length <= MAX_LISTED;
    const sentences = [
      `No value of ${labelOf(columns)} ${isPattern(filter) ? 'matches' : 'is'} ${quoted([wanted])}.`,
      near.length > 0 && `Nearest: ${quoted(near)}.`,
      isListed &&
        others.length > 0 &&
        `${near.length > 0 ? 'The others' : 'Its values'} are ${quoted(others)}.`,
      !isListed &&
        near.length === 0 &&
        others.length > 0 &&
        `It has values such as ${quoted(others.slice(0, MAX_NEAREST))}.`,
      values.length > 0 && RUN_AGAIN,
    ];
    return [sentences.filter(Boolean).join(' ')];
  });
}

async function describeNumbers(
  { columns }: Group,
  missing: Filter[],
  statement: Statement,
): Promise<string[]> {
  const hints: string[] = [];
  for (const filter of missing.slice(0, MAX_NEAREST)) {
    const literal = literalOf(filter, statement);
    const near = (await columns[0]?.neighbours(literal)) ?? [];
    hints.push(
      `No value of ${labelOf(columns)} is ${literal}.${near.length > 0 ? ` Nearest: ${near.join(', ')}.` : ''}`,
    );
  }
  return hints;
}

/** A filter that finds `Paid` gives a plausible figure without `PAID`. */
function otherSpellings({ columns, filters }: Group): string[] {
  const known = columns.flatMap((column) => column.known);
  const listed = filters.filter((filter) => !isPattern(filter)).map(({ value }) => value.value);
  return listed
    .filter((value) => known.includes(value))
    .flatMap((value) => {
      const others = known.filter((other) => plain(other) === plain(value) && !listed.includes(other));
      const spelled = quoted(others.slice(0, MAX_NEAREST));
      return others.length > 0
        ? `${labelOf(columns)} also holds ${spelled}, which ${quoted([value])} does not match. If they mean the same, filter by all of them.`
        : [];
    });
}

function plain(value: string): string {
  return value.normalize('NFKC').trim().toLowerCase();
}

function isText({ columns }: Group): boolean {
  return columns.every(({ kind }) => kind === 'text');
}

function isPattern({ operator }: Filter): boolean {
  return operator !== '=';
}

function literalOf({ value }: Filter, { text }: Statement): string {
  return value.type === 'text' ? text.literal(value.value) : value.value;
}

function testOf(filter: Filter, statement: Statement): string {
  return `${filter.operator} ${literalOf(filter, statement)}`;
}

function labelOf(columns: StoredColumn[]): string {
  return columns.map(({ label }) => label).join(' or ');
}

function quoted(values: string[]): string {
  const cut = (value: string): string =>
    value.length > SHOWN_CHARS ? `${Array.from(value).slice(0, SHOWN_CHARS).join('')}…` : value;
  return values.map((value) => `'${cut(value).replaceAll("'", "''")}'`).join(', ');
}
