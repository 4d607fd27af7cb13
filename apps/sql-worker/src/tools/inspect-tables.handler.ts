import type { InputOf } from '@toolyard/catalog';
import { inspectTables } from '@toolyard/catalog/sql/sql.tool';
import type { ToolResult } from '@toolyard/contracts';
import { Tables } from '@toolyard/tables';
import { Handles, type ToolContext } from '@toolyard/tool-runner';
import { searchTables, summarise, tableChoices } from '../table-search.js';

@Handles(inspectTables)
export class InspectTablesHandler {
  constructor(private readonly tables: Tables) {}

  async run({ keyword }: InputOf<typeof inspectTables>, { actor }: ToolContext): Promise<ToolResult> {
    const all = await this.tables.all(actor.workspace_id);
    const found = keyword ? searchTables(all, keyword) : all;
    if (found.length === 0) {
      const miss = all.length > 0 ? `No table matches "${keyword}". ` : '';
      return { status: 'success', message: miss + tableChoices(all), tables: [] };
    }
    const message = `Found ${found.length} ${found.length === 1 ? 'table' : 'tables'}.`;
    return { status: 'success', message, tables: found.map(summarise) };
  }
}
