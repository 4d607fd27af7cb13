import { searchTables } from '@toolyard/agent';
import type { InputOf } from '@toolyard/catalog';
import { inspectTables } from '@toolyard/catalog/sql/sql.tool';
import { WorkspaceData } from '@toolyard/context';
import type { ToolResult } from '@toolyard/contracts';
import { Handles, type ToolContext } from '@toolyard/tool-runner';
import { SqlSources } from '../sources/sql-sources.js';
import { failureResult } from '../sql-failure.js';
import { choicesIn, otherPlaces, summarise } from './inspection.js';

@Handles(inspectTables)
export class InspectTablesHandler {
  constructor(
    private readonly sources: SqlSources,
    private readonly data: WorkspaceData,
  ) {}

  async run({ keyword, source }: InputOf<typeof inspectTables>, context: ToolContext): Promise<ToolResult> {
    try {
      const { name, dialect } = await this.sources.open(context, source);
      const index = await this.data.current(context);
      const found = keyword ? searchTables(index, name, keyword) : index.tablesOf(name);
      const miss = keyword && index.tablesOf(name).length > 0 ? `No table matches "${keyword}". ` : '';
      const count = `${found.length} ${found.length === 1 ? 'table' : 'tables'}`;
      const place = name === null ? '' : ` in ${name} (${dialect}), whose row counts are estimates`;
      return {
        status: 'success',
        message:
          found.length > 0
            ? `Found ${count}${place}.${otherPlaces(index, name)}`
            : miss + choicesIn(index, name),
        tables: found.map(summarise),
        ...(name !== null && { source: name, dialect }),
      };
    } catch (error) {
      return failureResult(error);
    }
  }
}
