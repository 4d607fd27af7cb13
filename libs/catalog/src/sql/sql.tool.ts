import { Text } from '@toolyard/contracts';
import type { Settings } from '@toolyard/platform';
import { z } from 'zod';
import { defineTool } from '../declaration.js';

const sqlTool = { category: 'sql', queue: 'tools-sql' };

/** PostgreSQL's own timeout comes first. The rest is for waiting behind other calls for a connection. */
const timeoutMs = ({ env }: Settings): number => 6 * env.SQL_TIMEOUT_MS + 30_000;

export const inspectTables = defineTool({
  ...sqlTool,
  name: 'inspect_tables',
  description:
    "List the user's tables with their descriptions and sizes. Use it first for any question about the " +
    "user's data, unless this conversation already shows the table. It does not list documents.",
  input: z.object({
    keyword: Text.optional().describe('Only tables with this in their name or description. Omit for all.'),
  }),
  effect: 'read',
  worksOn: 'tables',
});

export const inspectTableSchema = defineTool({
  ...sqlTool,
  name: 'inspect_table_schema',
  description:
    "Show one table's columns, with their types and comments, and three sample rows. Use it before writing " +
    'SQL for a table whose columns you have not seen. Do not answer from the sample: query the table.',
  input: z.object({ table_name: Text.min(1).describe("The table's pg_table_name or display name") }),
  effect: 'read',
  worksOn: 'tables',
});

export const executeSql = defineTool({
  ...sqlTool,
  name: 'execute_sql',
  description:
    "Run one read-only PostgreSQL SELECT on the user's tables, named by pg_table_name with no schema. " +
    'Long results are cut, so aggregate and filter in SQL. It cannot change data (use modify_user_data) ' +
    'or read system catalogs (use inspect_tables).',
  input: z.object({ sql: Text.describe('One SELECT statement') }),
  effect: 'read',
  worksOn: 'tables',
  timeoutMs,
});

export const modifyUserData = defineTool({
  ...sqlTool,
  name: 'modify_user_data',
  description:
    "Change rows of one of the user's tables with one PostgreSQL INSERT, UPDATE or DELETE. Use it only when " +
    'the user asks for a change. It cannot create, alter or drop tables.',
  input: z.object({
    table_name: Text.min(1).describe('The exact pg_table_name of the table that the statement changes'),
    sql: Text.describe('One INSERT, UPDATE or DELETE statement'),
  }),
  effect: 'write',
  worksOn: 'writable_tables',
  timeoutMs,
});

export const recommendChart = defineTool({
  ...sqlTool,
  name: 'recommend_chart',
  description:
    "Prepare a chart of a query's result, as data for a client that draws charts. With no sql it charts the " +
    'last execute_sql result, so never retype rows. Use it when the user asks for a chart, or for a trend, ' +
    'comparison or share; not for a single figure.',
  input: z
    .object({
      sql: Text.optional().describe('A SELECT to chart, in place of the last query'),
      columns: z.array(z.string()).optional().describe('Column names, for data that is in no table'),
      rows: z
        .array(z.array(z.unknown()))
        .optional()
        .describe('With columns: an array of values for each row'),
      query_intent: z
        .string()
        .optional()
        .describe('What the user wants to see, with any chart type they named'),
      title: z.string().optional().describe("The chart's title, in the user's language"),
    })
    .refine(({ columns, rows }) => !columns?.length || rows, {
      path: ['rows'],
      error: 'is needed with columns',
    })
    .refine(({ columns, rows }) => (rows ?? []).every((row) => row.length === columns?.length), {
      path: ['rows'],
      error: 'each row needs one value for each name in columns',
    }),
  effect: 'read',
  timeoutMs,
  forModel: ({ chart, ...result }) => {
    const drawn = z.object({ type: z.string(), title: z.string() }).safeParse(chart);
    return { ...result, chart: drawn.data };
  },
});
