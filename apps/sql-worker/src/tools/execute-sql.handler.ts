import type { InputOf } from '@toolyard/catalog';
import { executeSql } from '@toolyard/catalog/sql/sql.tool';
import type { ToolResult } from '@toolyard/contracts';
import { Handles, type ToolContext } from '@toolyard/tool-runner';
import { Hints } from '../hints/hints.js';
import type { QueryOutcome } from '../sources/sql-source.js';
import { SqlSources } from '../sources/sql-sources.js';
import { failureResult } from '../sql-failure.js';

const READ_HINTS = 'This result may be wrong: read its hints before you use it. ';

@Handles(executeSql)
export class ExecuteSqlHandler {
  constructor(
    private readonly sources: SqlSources,
    private readonly hints: Hints,
  ) {}

  async run({ sql, source: name }: InputOf<typeof executeSql>, context: ToolContext): Promise<ToolResult> {
    try {
      const source = await this.sources.open(context, name);
      const outcome = await this.hints.query({ scope: context, source, sql });
      return {
        status: 'success',
        message: (outcome.hints.length > 0 ? READ_HINTS : '') + describe(outcome, sql),
        columns: outcome.columns,
        rows: outcome.rows,
        total_rows: outcome.rows.length,
        truncated: outcome.cutBy !== undefined,
        execution_ms: outcome.executionMs,
        sql,
        source: source.name ?? undefined,
        hints: outcome.hints,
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
