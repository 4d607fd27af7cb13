import type { SourceJoin, SourceTable, SourceTablePatch } from '@toolyard/contracts';
import { hiddenNames, Hiding } from './hiding.js';
import { invalid } from './source-errors.js';
import type { ColumnDefinition, StoredTable, TableDefinition, TableNotes } from './stored-tables.js';

/** A table with what editors have said of it. */
export interface AnnotatedTable extends StoredTable {
  /** With its hidden columns, for editors. */
  whole: SourceTable;
  /** Without them, or any key or join that names one. */
  visible: SourceTable;
  /** A statement must not see the table itself, but only a selection of its visible columns. */
  isRestricted: boolean;
}

type ColumnNote = TableNotes['columns'][number];

/** MySQL takes a column's name in any case, and a note must outlast a change of case. */
function noteOn({ columns }: TableNotes, name: string): ColumnNote | undefined {
  return (
    columns.find((note) => note.name === name) ??
    columns.find((note) => note.name.toLowerCase() === name.toLowerCase())
  );
}

/** `notes` are the whole source's, by table, those of tables that are no longer chosen included. */
export function annotate(
  stored: Omit<StoredTable, 'notes'>[],
  notes: Map<string, TableNotes>,
): AnnotatedTable[] {
  const hiding = new Hiding(stored, notes);
  const tables = stored.map((table) => {
    const own = notes.get(table.definition.name) ?? { columns: [], joins: [] };
    const whole = wholeTable(table.definition, own, hiding.inheritedBy(table.definition));
    return { ...table, notes: own, whole };
  });
  const shown = new Map(
    tables.map(({ whole }) => [whole.name, whole.columns.filter(({ hidden }) => !hidden)]),
  );
  const shows = (table: string, columns: string[]): boolean =>
    columns.every((column) => shown.get(table)?.some(({ name }) => name === column));

  return tables.map((table) => {
    const { whole, definition } = table;
    const isUsable = (join: SourceJoin): boolean =>
      shows(whole.name, join.columns) && shows(join.table, join.references);
    const visible = {
      ...whole,
      columns: shown.get(whole.name) ?? [],
      primary_key: shows(whole.name, whole.primary_key) ? whole.primary_key : [],
      foreign_keys: whole.foreign_keys.filter(isUsable),
      joins: whole.joins.filter(isUsable),
    };
    const hidesAny = visible.columns.length < whole.columns.length || hiddenNames(table.notes).length > 0;
    return { ...table, visible, isRestricted: hidesAny || definition.partly_readable === true };
  });
}

function wholeTable(
  { name, kind, comment, row_count, row_secured, columns, primary_key, foreign_keys }: TableDefinition,
  notes: TableNotes,
  isHiddenByDefault: (column: string) => boolean,
): SourceTable {
  return {
    name,
    kind,
    description: notes.description ?? comment,
    row_count,
    row_secured,
    columns: columns.map((column) => {
      const note = noteOn(notes, column.name);
      return {
        name: column.name,
        type: column.type,
        nullable: column.nullable,
        description: note?.description ?? column.comment,
        hidden: note?.hidden ?? isHiddenByDefault(column.name.toLowerCase()),
      };
    }),
    primary_key,
    foreign_keys,
    joins: notes.joins,
  };
}

export function patchedNotes(
  table: AnnotatedTable,
  patch: SourceTablePatch,
  all: AnnotatedTable[],
): TableNotes {
  const columns = new Map(table.notes.columns.map((note) => [note.name, note]));
  for (const change of patch.columns ?? []) {
    requireColumns('columns', table.definition, [change.name]);
    const earlier = noteOn({ columns: [...columns.values()], joins: [] }, change.name);
    columns.set(change.name, { ...earlier, ...change });
  }
  for (const join of patch.joins ?? []) {
    const other = all.find(({ definition }) => definition.name === join.table);
    if (!other) throw invalid('joins', `this source has no table ${join.table}`);
    if (join.columns.length !== join.references.length)
      throw invalid('joins', 'columns and references must be as many');
    requireColumns('joins', table.definition, join.columns);
    requireColumns('joins', other.definition, join.references);
  }
  return {
    description: patch.description === undefined ? table.notes.description : patch.description,
    columns: [...columns.values()],
    joins: patch.joins ?? table.notes.joins,
  };
}

function requireColumns(field: string, { name, columns }: TableDefinition, names: string[]): void {
  const unknown = names.find((wanted) => !columns.some((column) => column.name === wanted));
  if (unknown !== undefined) throw invalid(field, `${name} has no column ${unknown}`);
}

/**
 * A rename looks like one thing gone and another new, and must not bring a hidden column to light. So where a
 * hidden column has gone, its table's new columns are hidden, and where its table has, its namesakes in new tables.
 */
export function notesAfterRenames(before: AnnotatedTable[], now: TableDefinition[]): Map<string, TableNotes> {
  const hiddenOf = ({ whole }: AnnotatedTable): string[] =>
    whole.columns.filter(({ hidden }) => hidden).map(({ name }) => name);
  const has = (columns: ColumnDefinition[], name: string): boolean =>
    columns.some((column) => column.name === name);
  const present = new Set(now.map(({ name }) => name));
  const earlier = new Map(before.map((table) => [table.definition.name, table]));
  const orphans = before.filter(({ definition }) => !present.has(definition.name)).flatMap(hiddenOf);

  const changed = new Map<string, TableNotes>();
  for (const { name, columns } of now) {
    const old = earlier.get(name);
    const lostOne = old && hiddenOf(old).some((hidden) => !has(columns, hidden));
    const suspects = columns.filter((column) =>
      old ? lostOne && !has(old.definition.columns, column.name) : orphans.includes(column.name),
    );
    if (suspects.length > 0)
      changed.set(name, {
        joins: [],
        columns: suspects.map((column) => ({ name: column.name, hidden: true })),
      });
  }
  return changed;
}
