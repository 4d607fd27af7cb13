import type { InputOf } from '@toolyard/catalog';
import { executeSql } from '@toolyard/catalog/sql/sql.tool';
import type { ToolResult } from '@toolyard/contracts';
import { Handles, type ToolContext } from '@toolyard/tool-runner';
import type { QueryOutcome } from '../sources/sql-source.js';
import { SqlSources } from '../sources/sql-sources.js';
import { failureResult } from '../sql-failure.js';

@Handles(executeSql)
export class ExecuteSqlHandler {
  constructor(private readonly sources: SqlSources) {}

  async run({ sql, source: name }: InputOf<typeof executeSql>, context: ToolContext): Promise<ToolResult> {
    try {
      const source = await this.sources.open(context, name);
      const outcome = await source.query(sql);
      return {
        status: 'success',
        message: describe(outcome, sql),
        columns: outcome.columns,
        rows: outcome.rows,
        total_rows: outcome.rows.length,
        truncated: outcome.cutBy !== undefined,
        execution_ms: outcome.executionMs,
        sql,
        source: source.name ?? undefined,
        hints: outcome.warnings ?? [],
      };
    } catch (error) {
      return failureResult(error, sql);
    }
  }
}

function describe({ rows, cutBy }: QueryOutcome, sql: string): string {
  if (rows.length === 0)
    return `The query ran and found no rows. If you expected some, check its filters: ${sql}`;
  const count = `${rows.length} ${rows.length === 1 ? 'row' : 'rows'}`;
  if (!cutBy) return `The query returned ${count}.`;
  const limit = cutBy === 'rows' ? 'row limit' : 'size limit';
  return `The result was cut to ${count} by the ${limit}. Aggregate or filter in SQL to cover the rest.`;
}
