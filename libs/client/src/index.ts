export type {
  Agent,
  AgentPatch,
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
  Invitation,
  InvitationPreview,
  Library,
  Me,
  Member,
  Mindmap,
  ModelChoice,
  NewAgent,
  Page,
  PlannedColumn,
  PlannedTable,
  Role,
  Rows,
  SkippedRow,
  Table,
  Term,
  Tool,
  ToolCall,
  ToolResult,
  Turn,
  TurnContext,
  TurnEvent,
  Workspace,
} from '@toolyard/contracts';
export { ToolyardError } from './error.js';
export type { FollowOptions, LiveTurn } from './live-turn.js';
export type { ToolyardOptions } from './options.js';
export type { TableChanges, TableUploadOptions } from './resources/tables.js';
export type { ConversationEvent } from './subscription.js';
export { type AskOptions, Toolyard } from './toolyard.js';
export { applyEvent, type CallState, hasEnded, type TurnState } from './turn-state.js';
