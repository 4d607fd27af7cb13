export type {
  Change,
  Chart,
  Citation,
  ColumnType,
  Conversation,
  Document,
  Graph,
  ImportedTables,
  ImportNotice,
  ImportPlan,
  Library,
  Me,
  Mindmap,
  ModelChoice,
  Page,
  PlannedColumn,
  PlannedTable,
  Rows,
  SkippedRow,
  Table,
  Tool,
  ToolCall,
  ToolResult,
  Turn,
  TurnEvent,
} from '@toolyard/contracts';
export { ToolyardError } from './error.js';
export type { FollowOptions, LiveTurn } from './live-turn.js';
export type { ToolyardOptions } from './options.js';
export type { TableChanges, TableUploadOptions } from './resources/tables.js';
export type { ConversationEvent } from './subscription.js';
export { type AskOptions, Toolyard } from './toolyard.js';
export { applyEvent, type CallState, hasEnded, type TurnState } from './turn-state.js';
