// Who may call each built-in tool. A new tool fails the tests until it has a row here.
import type { Role } from '@toolyard/contracts';
import { RAISE } from '../../gateway/support.js';

const SELECT = { sql: 'SELECT region, sum(amount) FROM sales GROUP BY 1' };

/** With arguments that succeed. `image_url` is an image of the caller's. */
export const toolCalls = (image_url: string): Record<string, [lowest: Role, input: object]> => ({
  inspect_tables: ['viewer', {}],
  inspect_table_schema: ['viewer', { table_name: 'sales' }],
  execute_sql: ['viewer', SELECT],
  recommend_chart: ['viewer', SELECT],
  modify_user_data: ['editor', RAISE.arguments],
  list_documents: ['viewer', {}],
  query_knowledge_graph: ['viewer', { query: 'leave' }],
  generate_mindmap: ['viewer', {}],
  generate_image: ['viewer', { user_prompt: 'a cat', width: 512, height: 512 }],
  analyze_image: ['viewer', { image_url }],
  web_search: ['viewer', { query: 'leave' }],
  get_weather: ['viewer', { city: 'Paris' }],
});
