import type { ReactNode } from 'react';
import { lookup } from '../text/lookup.js';
import type { CallProps } from './props.js';
import {
  ChartResult,
  ImageResult,
  MindmapResult,
  PassagesResult,
  RawResult,
  RowsResult,
  SchemaResult,
  TablesResult,
  WebResult,
} from './results.js';
import { WriteResult } from './WriteResult.js';

interface Kind {
  /** Shows what the call has given so far. */
  Result: (props: CallProps) => ReactNode;
  /** Open at first, because the result is part of the answer rather than a step towards it. */
  open?: boolean;
  /** The argument that says in a few words what the call is about. */
  subject?: string;
  /** It may read a connected database, which its `source` then names. */
  hasSource?: boolean;
  /** Its `sql` only reads, so it can be edited, run again and verified. */
  isQuery?: boolean;
}

const KINDS: Record<string, Kind> = {
  inspect_tables: { Result: TablesResult, subject: 'keyword', hasSource: true },
  inspect_table_schema: { Result: SchemaResult, subject: 'table_name', hasSource: true },
  execute_sql: { Result: RowsResult, open: true, hasSource: true, isQuery: true },
  modify_user_data: { Result: WriteResult, open: true, subject: 'table_name' },
  recommend_chart: { Result: ChartResult, open: true, hasSource: true, isQuery: true },
  generate_mindmap: { Result: MindmapResult, open: true },
  query_knowledge_graph: { Result: PassagesResult, subject: 'query' },
  generate_image: { Result: ImageResult, open: true, subject: 'user_prompt' },
  analyze_image: { Result: RawResult, subject: 'question' },
  web_search: { Result: WebResult, open: true, subject: 'query' },
  get_weather: { Result: RawResult, subject: 'city' },
};

export function kindOf(toolName: string): Kind {
  return lookup(KINDS, toolName) ?? { Result: RawResult };
}
