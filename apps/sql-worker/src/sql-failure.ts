import { type JsonObject, toolError, type ToolResult } from '@toolyard/contracts';

type FailureCode =
  | 'sql_refused'
  | 'sql_error'
  | 'query_timeout'
  | 'table_not_found'
  | 'table_read_only'
  | 'forbidden'
  | 'storage_limit'
  | 'stale_preview'
  | 'source_not_found'
  | 'source_unreachable'
  | 'source_too_privileged'
  | 'address_not_allowed';

/** A failure that the model caused and can act on. It becomes the call's result, and is never retried. */
export class SqlFailure extends Error {
  constructor(
    readonly code: FailureCode,
    message: string,
    readonly details: JsonObject = {},
  ) {
    super(message);
  }
}

export function refusal(reason: string): SqlFailure {
  return new SqlFailure('sql_refused', reason);
}

export function timeout(timeoutMs: number, fate: string): SqlFailure {
  return new SqlFailure(
    'query_timeout',
    `The statement hit the timeout of ${timeoutMs / 1000} s and ${fate}. Filter or aggregate earlier, and check that each join has a condition.`,
  );
}

interface Diagnosis {
  message: string;
  hint?: string;
  /** In characters, from 1. */
  position?: number;
}

/** PostgreSQL quotes a bad value whole, however long. */
const MAX_MESSAGE_CHARS = 1000;
const EXCERPT_CHARS = 30;

/** A model counts characters badly, so the message also quotes the text at the position. */
export function mistake(code: FailureCode, sql: string, { message, hint, position }: Diagnosis): SqlFailure {
  const excerpt =
    position &&
    Array.from(sql)
      .slice(position - 1, position - 1 + EXCERPT_CHARS)
      .join('');
  const place = excerpt ? ` (at character ${position}: ${excerpt})` : '';
  const advice = hint ? ` Hint: ${hint}` : '';
  return new SqlFailure(code, `${message.slice(0, MAX_MESSAGE_CHARS)}${place}.${advice}`, { hint, position });
}

/** For a handler's `catch`. Anything else, an outage included, is the tool runner's to deal with. */
export function failureResult(error: unknown, sql?: string): ToolResult {
  if (error instanceof SqlFailure) return toolError(error.code, error.message, { ...error.details, sql });
  throw error;
}
