import { Text } from '@toolyard/contracts';
import type { Settings } from '@toolyard/platform';
import { z } from 'zod';
import { defineTool } from '../declaration.js';

const sqlTool = { category: 'sql', queue: 'tools-sql', argumentsWorkOn: { source: 'sources' } } as const;

/** PostgreSQL's own timeout comes first. The rest is for waiting behind other calls for a connection. */
const timeoutMs = ({ env }: Settings): number => 6 * env.SQL_TIMEOUT_MS + 30_000;

const source = Text.optional().describe("A connected database's name");

export const inspectTables = defineTool({
  ...sqlTool,
  name: 'inspect_tables',
  description: "List the user's tables, with their descriptions and sizes.",
  input: z.object({
    keyword: Text.optional().describe('Words to search for. Omit for all'),
    source,
  }),
  effect: 'read',
  worksOn: 'tables',
});

export const inspectTableSchema = defineTool({
  ...sqlTool,
  name: 'inspect_table_schema',
  description:
    "Show a table's columns, joins and values, and three sample rows. Never answer from the sample.",
  input: z.object({ table_name: Text.min(1), source }),
  effect: 'read',
  worksOn: 'tables',
});

export const executeSql = defineTool({
  ...sqlTool,
  name: 'execute_sql',
  description:
    "Run one read-only SELECT, in the tables' dialect: PostgreSQL for uploads. Long results are cut, so aggregate in SQL.",
  input: z.object({ sql: Text, source }),
  effect: 'read',
  worksOn: 'tables',
  timeoutMs,
});

export const modifyUserData = defineTool({
  ...sqlTool,
  name: 'modify_user_data',
  description:
    'Change rows of an uploaded table with one PostgreSQL INSERT, UPDATE or DELETE, when the user asks.',
  input: z.object({
    table_name: Text.min(1).describe('Its exact name in SQL'),
    sql: Text,
  }),
  effect: 'write',
  worksOn: 'writable_tables',
  timeoutMs,
});

export const recommendChart = defineTool({
  ...sqlTool,
  name: 'recommend_chart',
  description:
    'Chart a trend, comparison or share. With no sql it charts the last execute_sql result, so never retype rows.',
  input: z
    .object({
      sql: Text.optional(),
      source,
      columns: z.array(z.string()).optional().describe('For data that is in no table'),
      rows: z.array(z.array(z.unknown())).optional(),
      query_intent: z.string().optional().describe('What to show, and any chart type named'),
      title: z.string().optional().describe("In the user's language"),
    })
    // Small models also list the columns of their sql, which does no harm.
    .refine(({ sql, columns, rows }) => sql || !columns?.length || rows, {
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
