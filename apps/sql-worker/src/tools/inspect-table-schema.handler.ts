import type { InputOf } from '@toolyard/catalog';
import { inspectTableSchema } from '@toolyard/catalog/sql/sql.tool';
import { toolError, type ToolResult } from '@toolyard/contracts';
import { Tables } from '@toolyard/tables';
import { Handles, type ToolContext } from '@toolyard/tool-runner';
import { Reader } from '../statements/reader.js';
import { matchTables, summarise, tableChoices } from '../table-search.js';

@Handles(inspectTableSchema)
export class InspectTableSchemaHandler {
  constructor(
    private readonly tables: Tables,
    private readonly reader: Reader,
  ) {}

  async run({ table_name }: InputOf<typeof inspectTableSchema>, context: ToolContext): Promise<ToolResult> {
    const all = await this.tables.all(context.actor.workspace_id);
    const matches = matchTables(all, table_name);
    const [table] = matches;
    if (!table)
      return toolError('table_not_found', `No table is named "${table_name}". ${tableChoices(all)}`);
    if (matches.length > 1) {
      const names = matches.map(({ pg_table_name }) => pg_table_name).join(', ');
      const message = `Several tables fit "${table_name}": ${names}. Ask again with one of these names.`;
      return { status: 'info', message, candidates: matches.map(summarise) };
    }
    const key = table.primary_key.length > 0 ? ` Its primary key is (${table.primary_key.join(', ')}).` : '';
    return {
      status: 'success',
      message: `In SQL this table is named ${table.pg_table_name}.${key} The sample rows follow the order of its columns.`,
      table,
      sample_rows: await this.reader.sample(context, table),
    };
  }
}
