import { ReadableStream } from 'node:stream/web';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  type CallToolResult,
  createMcpHandler,
  fromJsonSchema,
  type JsonSchemaValidator,
  type jsonSchemaValidator,
  McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { JsonObject, Tool, ToolResult } from '@toolyard/contracts';
import { type JsonPiece, logger, VERSION } from '@toolyard/platform';
import { LargeResult, type Progress } from '@toolyard/turns';
import type { Request, Response } from 'express';
import { LargeResults } from './large-results.js';

export interface ToolRequest {
  toolName: string;
  arguments: JsonObject;
  signal: AbortSignal;
  onProgress: (progress: Progress) => void;
}

interface Offer {
  tools: Tool[];
  /** An agent's, for the client's model. */
  instructions?: string;
}

type RunTool = (request: ToolRequest) => Promise<ToolResult>;

/** Gives the bytes of a message that holds a large result, no faster than they are taken. */
type Slice = (pieces: JsonPiece[]) => AsyncIterable<Uint8Array>;

/** The tool's declaration checks the arguments, as it does for a model's call. */
const unchecked: jsonSchemaValidator = {
  getValidator<Value>(): JsonSchemaValidator<Value> {
    return (data) => ({ valid: true, data: data as Value, errorMessage: undefined });
  },
};

const CLOSED_WORLD_CATEGORIES = new Set(['sql', 'documents']);

function progressSender({ mcpReq }: ServerContext): ToolRequest['onProgress'] {
  const progressToken = mcpReq._meta?.progressToken;
  // MCP wants a figure that always rises, and a fraction starts over with a retry.
  let progress = 0;
  return ({ message }) => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
}

function toMcpResult(result: ToolResult, large: LargeResults): CallToolResult {
  if (result instanceof LargeResult) return large.mark(result);
  const text = JSON.stringify(result);
  return { content: [{ type: 'text', text }], structuredContent: result, isError: result.status === 'error' };
}

function serverOf({ tools, instructions }: Offer, run: RunTool, large: LargeResults): McpServer {
  const capabilities = { tools: { listChanged: false } };
  const server = new McpServer({ name: 'toolyard', version: VERSION }, { capabilities, instructions });
  for (const { name, description, parameters, effect, category } of tools) {
    const annotations = {
      readOnlyHint: effect === 'read',
      destructiveHint: effect === 'write',
      openWorldHint: !CLOSED_WORLD_CATEGORIES.has(category),
    };
    const inputSchema = fromJsonSchema<JsonObject>(parameters, unchecked);
    server.registerTool(name, { description, inputSchema, annotations }, async (args, context) => {
      const { signal } = context.mcpReq;
      return toMcpResult(
        await run({ toolName: name, arguments: args, signal, onProgress: progressSender(context) }),
        large,
      );
    });
  }
  return server;
}

/** Answers one request, of either protocol era. Nothing is kept, so any gateway can take the next. */
export async function exchange(
  request: Request,
  response: Response,
  offer: Offer,
  run: RunTool,
  slice: Slice,
): Promise<void> {
  const onerror = (error: Error): void => logger.debug({ cause: error.message }, 'MCP request refused');
  const large = new LargeResults();
  const handler = createMcpHandler(() => serverOf(offer, run, large), { onerror });
  async function* withResults(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of body) {
      const pieces = large.piecesOf(chunk);
      yield* pieces ? slice(pieces) : [chunk];
    }
  }
  const fetch: typeof handler.fetch = async (...args) => {
    const answer = await handler.fetch(...args);
    return answer.body
      ? new globalThis.Response(ReadableStream.from(withResults(answer.body)), answer)
      : answer;
  };
  await toNodeHandler({ fetch }, { onerror })(request, response, request.body);
  await handler.close();
}
