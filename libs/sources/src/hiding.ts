import type { TableDefinition, TableNotes } from './stored-tables.js';

export function hiddenNames({ columns }: TableNotes): string[] {
  return columns.filter(({ hidden }) => hidden).map(({ name }) => name.toLowerCase());
}

/** Carries the hiding of columns over to the views that read them. Columns' names are in lower case throughout. */
export class Hiding {
  private readonly byTable: Map<string, string[]>;
  private readonly anywhere: Set<string>;
  private readonly tableColumns: Set<string>;

  constructor(stored: { definition: TableDefinition }[], notes: Map<string, TableNotes>) {
    this.byTable = new Map([...notes].map(([table, each]) => [table, hiddenNames(each)]));
    this.anywhere = new Set([...this.byTable.values()].flat());
    this.tableColumns = new Set(
      stored
        .filter(({ definition }) => definition.kind === 'table')
        .flatMap(({ definition }) => definition.columns.map(({ name }) => name.toLowerCase())),
    );
  }

  /**
   * A view that may read a hidden column shows only the visible ones that it passes on under their own names, since
   * any other may be made from it.
   */
  inheritedBy({ reads = [], aliases = [], is_opaque }: TableDefinition): (column: string) => boolean {
    const inputs = new Set<string>();
    const hidden = new Set(is_opaque ? this.anywhere : []);
    for (const { name, columns } of reads) {
      for (const column of columns.map((each) => each.toLowerCase())) {
        inputs.add(column);
        if (this.byTable.get(name)?.includes(column)) hidden.add(column);
      }
    }
    if (hidden.size === 0) return () => false;
    const passedOn = reads.length > 0 ? inputs : this.tableColumns;
    return (column) => hidden.has(column) || aliases.includes(column) || !passedOn.has(column);
  }
}
