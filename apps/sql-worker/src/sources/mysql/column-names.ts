import type { AnnotatedTable, ColumnDefinition } from '@toolyard/sources';

/** In lower case, the names of the visible columns that pass the test in every table that has them. */
export function columnNames(
  reads: AnnotatedTable[],
  test: (column: ColumnDefinition) => boolean,
): Set<string> {
  const columns = reads.flatMap(({ definition, visible }) => {
    const shown = new Set(visible.columns.map(({ name }) => name));
    return definition.columns.filter(({ name }) => shown.has(name));
  });
  const names = new Set(columns.map(({ name }) => name.toLowerCase()));
  for (const column of columns) if (!test(column)) names.delete(column.name.toLowerCase());
  return names;
}
