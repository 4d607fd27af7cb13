import { type Progress, ProtocolError, SdkHttpError } from '@modelcontextprotocol/client';
import type { ImportedTool } from '@toolyard/catalog';
import { type JsonObject, toolError, type ToolResult } from '@toolyard/contracts';
import { logger, messageOf, TransientError } from '@toolyard/platform';
import type { ToolContext } from '@toolyard/tool-runner';
import { describeFault, mayPassLater } from './faults.js';
import type { ServerConnection } from './server-connection.js';
import { failure, toToolResult } from './tool-result.js';

const FREE_REPORTS = 20;
const REPORT_INTERVAL_MS = 250;

/** One attempt at one call. A read is retried like any other; a write is sent at most once, ever. */
export class McpCall {
  private reports = 0;
  private reportedAt = 0;

  constructor(
    private readonly server: ServerConnection,
    private readonly tool: ImportedTool,
    private readonly context: ToolContext,
    private readonly limitMb: number,
  ) {}

  async run(input: JsonObject): Promise<ToolResult> {
    const { server, tool, context } = this;
    const isWrite = tool.definition.effect === 'write';
    if (context.hasBegun) return this.outcomeUnknown('its worker stopped');
    // Proves the connection. If it is dead, the write has not begun yet, and so can still be retried.
    if (isWrite || context.attempt > 1)
      await server.listTools().catch((error: unknown) => this.retryLater(error));
    if (isWrite && !(await context.beginOnce())) return this.outcomeUnknown('its worker stopped');

    try {
      const options = {
        caller: { ...context.actor, call_id: context.callId },
        signal: context.signal,
        onprogress: (progress: Progress) => this.report(progress),
      };
      return toToolResult(server.name, await server.callTool(tool, input, options), this.limitMb);
    } catch (error) {
      context.signal.throwIfAborted();
      if (error instanceof ProtocolError)
        return failure(server.name, `${server.name} answered: ${error.message}`, error.data);
      if (!isWrite && mayPassLater(error)) return this.retryLater(error);
      if (error instanceof SdkHttpError && error.status < 500)
        return toolError('execution_failed', `${server.name} refused the call with ${error.status}.`);
      this.log(error);
      return this.outcomeUnknown(describeFault(error));
    }
  }

  private retryLater(fault: unknown): never {
    this.log(fault);
    throw new TransientError(`The MCP server ${this.server.name} can't be reached: ${describeFault(fault)}.`);
  }

  private outcomeUnknown(cause: string): ToolResult {
    return toolError(
      'outcome_unknown',
      `The call was sent to ${this.server.name}, but ${cause}. It may or may not have taken effect, and was not repeated. Check before calling it again.`,
    );
  }

  /** Each report becomes an event in Redis, and a server may send thousands. */
  private report({ progress, total, message }: Progress): void {
    if (++this.reports > FREE_REPORTS && Date.now() - this.reportedAt < REPORT_INTERVAL_MS) return;
    this.reportedAt = Date.now();
    const fraction = total ? Math.min(Math.max(progress / total, 0), 1) : undefined;
    this.context.progress(message ?? (total ? `${progress} of ${total}` : `Step ${progress}`), fraction);
  }

  private log(fault: unknown): void {
    logger.warn(
      { server: this.server.name, call_id: this.context.callId, cause: messageOf(fault) },
      'mcp request failed',
    );
  }
}
