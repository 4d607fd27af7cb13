import type { CallToolResult, Client, Progress, Tool } from '@modelcontextprotocol/client';
import type { Actor } from '@toolyard/access';
import type { ImportedTool } from '@toolyard/catalog';
import type { JsonObject } from '@toolyard/contracts';
import { connect, type ServerConfig } from './connect.js';
import { isConnectionLost } from './faults.js';

const LIST_TIMEOUT_MS = 10_000;

export interface CallOptions {
  /** Who is calling, with the call's id. It never comes from the model. */
  caller: Actor & { call_id: string };
  signal: AbortSignal;
  onprogress: (progress: Progress) => void;
}

/** This process's one connection to an MCP server, which all calls share. It is opened again whenever it is lost. */
export class ServerConnection {
  private client: Promise<Client> | undefined;
  private runningCalls = 0;

  constructor(
    readonly name: string,
    readonly config: ServerConfig,
    private readonly stopping: AbortSignal,
    private readonly onNews: () => void,
  ) {}

  get isBusy(): boolean {
    return this.runningCalls > 0;
  }

  /** Always asks the server, so that it also proves the connection, and replaces one that has gone stale. */
  async listTools(): Promise<Tool[]> {
    const wasOpen = this.client !== undefined;
    return this.requestTools().catch((error: unknown) => {
      if (wasOpen && isConnectionLost(error)) return this.requestTools();
      throw error;
    });
  }

  async callTool(
    tool: ImportedTool,
    input: JsonObject,
    { caller, ...options }: CallOptions,
  ): Promise<CallToolResult> {
    const name = tool.remote_name;
    // Given an output schema, the client throws for a result that differs from it, even after a write has happened.
    const toolDefinition: Tool = { name, inputSchema: { ...tool.definition.schema, type: 'object' } };
    const client = await this.open();
    this.runningCalls++;
    try {
      return await client.callTool(
        { name, arguments: input, _meta: { 'toolyard/caller': caller } },
        { ...options, toolDefinition, timeout: this.config.timeout_ms },
      );
    } finally {
      this.runningCalls--;
    }
  }

  /** Fails the calls that still wait on it. */
  async close(opened = this.client): Promise<void> {
    if (this.client === opened) this.client = undefined;
    await opened?.then((client) => client.close()).catch(() => {});
  }

  private async requestTools(): Promise<Tool[]> {
    const opened = this.open();
    const client = await opened;
    try {
      return (await client.listTools(undefined, { cacheMode: 'refresh', timeout: LIST_TIMEOUT_MS })).tools;
    } catch (error) {
      // A server that is slow with work is left to finish it.
      if (!this.isBusy || isConnectionLost(error)) await this.close(opened);
      throw error;
    }
  }

  private open(): Promise<Client> {
    this.stopping.throwIfAborted();
    this.client ??= connect(this.name, this.config, this.stopping, this.onNews).catch((error: unknown) => {
      this.client = undefined;
      throw error;
    });
    return this.client;
  }
}
