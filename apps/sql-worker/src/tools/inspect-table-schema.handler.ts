import { type IndexedTable, matchTables } from '@toolyard/agent';
import type { InputOf } from '@toolyard/catalog';
import { inspectTableSchema } from '@toolyard/catalog/sql/sql.tool';
import { WorkspaceData } from '@toolyard/context';
import { type JsonObject, toolError, type ToolResult } from '@toolyard/contracts';
import { Tables } from '@toolyard/tables';
import { Handles, type ToolContext } from '@toolyard/tool-runner';
import type { SqlSource } from '../sources/sql-source.js';
import { SqlSources } from '../sources/sql-sources.js';
import { failureResult, SqlFailure } from '../sql-failure.js';
import { choicesIn, contentsOf, summarise } from './inspection.js';

@Handles(inspectTableSchema)
export class InspectTableSchemaHandler {
  constructor(
    private readonly sources: SqlSources,
    private readonly data: WorkspaceData,
    private readonly tables: Tables,
  ) {}

  async run(input: InputOf<typeof inspectTableSchema>, context: ToolContext): Promise<ToolResult> {
    try {
      return await this.inspect(await this.sources.open(context, input.source), input.table_name, context);
    } catch (error) {
      return failureResult(error);
    }
  }

  private async inspect(source: SqlSource, name: string, context: ToolContext): Promise<ToolResult> {
    const index = await this.data.current(context);
    const matches = matchTables(index.tablesOf(source.name), name);
    const [table] = matches;
    if (!table)
      return toolError('table_not_found', `No table is named "${name}". ${choicesIn(index, source.name)}`);
    if (matches.length > 1) {
      const candidates = matches.map(summarise);
      const names = candidates.map(({ pg_table_name }) => pg_table_name).join(', ');
      const message = `Several tables fit "${name}": ${names}. Ask again with one of these names.`;
      return { status: 'info', message, candidates };
    }

    const { primary_key, joins } = table.profile;
    const key = primary_key.length > 0 ? ` Its primary key is (${primary_key.join(', ')}).` : '';
    const { rows, note } = await sampleOf(source, table);
    return {
      status: 'success',
      message: `In SQL this table is named ${summarise(table).pg_table_name}.${key} ${note}`,
      table: source.name === null ? await this.uploaded(context, table) : connected(table),
      joins,
      contents: contentsOf(table),
      sample_rows: rows,
      ...(source.name !== null && { source: source.name, dialect: source.dialect }),
    };
  }

  private async uploaded({ actor }: ToolContext, { profile }: IndexedTable): Promise<JsonObject> {
    const table = await this.tables.named(actor.workspace_id, profile.name);
    if (!table) throw new SqlFailure('table_not_found', `No table is named "${profile.name}".`);
    return table;
  }
}

function connected(table: IndexedTable): JsonObject {
  const { column_count: _count, ...summary } = summarise(table);
  const { columns, primary_key } = table.profile;
  return {
    ...summary,
    is_writable: false,
    columns: columns.map(({ name, type, description }) => ({ name, type, comment: description ?? null })),
    primary_key,
  };
}

/** A view may be too slow to give even three rows, and its columns are still worth knowing. */
async function sampleOf(
  source: SqlSource,
  { profile }: IndexedTable,
): Promise<{ rows: unknown[][]; note: string }> {
  try {
    return {
      rows: await source.sample(profile.name),
      note: 'The sample rows follow the order of its columns.',
    };
  } catch (error) {
    if (!(error instanceof SqlFailure) || error.code !== 'query_timeout') throw error;
    return { rows: [], note: 'It was too slow to give sample rows.' };
  }
}
