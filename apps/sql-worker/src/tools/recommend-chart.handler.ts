import type { InputOf } from '@toolyard/catalog';
import { executeSql, recommendChart } from '@toolyard/catalog/sql/sql.tool';
import { type Chart, Rows, toolError, ToolResult } from '@toolyard/contracts';
import { Settings } from '@toolyard/platform';
import { Database, statement } from '@toolyard/store';
import { Handles, type ToolContext } from '@toolyard/tool-runner';
import { z } from 'zod';
import { type ChartData, chooseChart } from '../charts/choose-chart.js';
import { Hints } from '../hints/hints.js';
import { SqlSources } from '../sources/sql-sources.js';
import { failureResult } from '../sql-failure.js';
import { resultCaps } from '../statements/result-caps.js';

type Input = InputOf<typeof recommendChart>;
type Query = InputOf<typeof executeSql>;

/** How many times MAX_RESULT_ROWS a chart takes. Its rows are drawn, and neither a person nor the model reads them. */
const CHART_ROWS_FACTOR = 10;

const QueryResult = Rows.extend({ truncated: z.boolean() });

const NTH_LAST_QUERY = statement(
  `SELECT arguments, result FROM tool_calls WHERE conversation_id = $1 AND tool_name = $2
   ORDER BY created_at DESC, position DESC OFFSET $3 LIMIT 1`,
  z.object({ arguments: z.unknown(), result: ToolResult.nullable() }),
);

@Handles(recommendChart)
export class RecommendChartHandler {
  constructor(
    private readonly sources: SqlSources,
    private readonly hints: Hints,
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  async run(input: Input, context: ToolContext): Promise<ToolResult> {
    const { sql, source, columns, rows } = input;
    const given = sql ? { sql, source } : columns?.length && rows ? { columns, rows } : undefined;
    const data: ChartData | Query | undefined = given ?? (await this.lastQuery(context));
    if (!data)
      return toolError('no_query', 'There is no query to chart yet. Pass sql, or run execute_sql first.');
    if ('rows' in data) return chartResult(chooseChart(data, input.query_intent, input.title));
    try {
      return await this.chartQuery(data, input, context);
    } catch (error) {
      return failureResult(error, data.sql);
    }
  }

  private async chartQuery(
    query: Query,
    { query_intent, title }: Input,
    context: ToolContext,
  ): Promise<ToolResult> {
    const caps = resultCaps(this.settings);
    const source = await this.sources.open(context, query.source);
    const outcome = await this.hints.query({
      scope: context,
      source,
      sql: query.sql,
      caps: { ...caps, rows: CHART_ROWS_FACTOR * caps.rows },
    });
    const chart = chooseChart({ ...outcome, truncated: outcome.cutBy !== undefined }, query_intent, title);
    const isLongTable = chart.type === 'table' && chart.rows.length > caps.rows;
    const result = chartResult(
      isLongTable ? { ...chart, rows: chart.rows.slice(0, caps.rows), truncated: true } : chart,
    );
    return outcome.hints.length > 0 ? { ...result, hints: outcome.hints } : result;
  }

  /** The rows of the last query that didn't fail. The query, if they were cut or it is still running beside this call. */
  private async lastQuery({ conversationId }: ToolContext): Promise<ChartData | Query | undefined> {
    for (let skipped = 0; ; skipped++) {
      const call = await this.database.first(NTH_LAST_QUERY, [conversationId, executeSql.name, skipped]);
      if (!call) return undefined;
      const result = QueryResult.safeParse(call.result).data;
      if (result && !result.truncated) return result;
      const query = executeSql.input.safeParse(call.arguments).data;
      if (query?.sql && (result || !call.result)) return query;
    }
  }
}

/** Whether anyone sees the chart depends on the client, so the message doesn't say. */
function chartResult(chart: Chart): ToolResult {
  const made =
    chart.type === 'table' ? 'No chart was chosen.' : `Prepared the data for a chart (${chart.type}).`;
  const cut = chart.truncated
    ? ` It is cut: it has only the first ${chart.rows.length} rows of a longer result. Say so, or aggregate in SQL to cover them all.`
    : '';
  return { status: 'success', message: `${made} ${chart.reason}${cut}`, chart };
}
