import type { Invocation, JsonObject, Page, Tool } from '@toolyard/contracts';
import { type Http, randomKey, route } from '../http.js';
import type { IdempotentOptions, ListOptions, RequestOptions } from '../options.js';

export interface InvokeOptions extends IdempotentOptions {
  /** For the tools that read a conversation's documents. */
  conversation_id?: string;
  /** Keeps the call within this agent's tools, libraries and sources. */
  agent?: string;
  /** An IANA name, for SQL's dates. */
  timezone?: string;
}

export class Tools {
  readonly #http: Http;

  constructor(http: Http) {
    this.#http = http;
  }

  /** With `builtin`, leaves out the tools of MCP servers. */
  list({ builtin, ...options }: ListOptions & { builtin?: boolean } = {}): Promise<Page<Tool>> {
    return this.#http.list(builtin ? 'tools/builtin' : 'tools', options);
  }

  update(name: string, changes: { enabled: boolean }, options?: RequestOptions): Promise<Tool> {
    return this.#http.json('PATCH', route`tools/${name}`, { ...options, body: changes });
  }

  /** Runs a tool with no model and no approval. A tool's failure is in the result, and is not thrown. */
  invoke(name: string, input: JsonObject, options: InvokeOptions = {}): Promise<Invocation> {
    const { conversation_id, agent, timezone, idempotency_key = randomKey(), signal } = options;
    return this.#http.json('POST', route`tools/${name}/invoke`, {
      body: { arguments: input, conversation_id, agent, timezone },
      idempotencyKey: idempotency_key,
      signal,
    });
  }

  /** The whole result of a successful `execute_sql` call, of a turn or not. Its statement runs again. */
  export(
    callId: string,
    { format, signal }: { format?: 'csv' | 'xlsx' } & RequestOptions = {},
  ): Promise<Blob> {
    return this.#http.blob(route`calls/${callId}/export`, { query: { format }, signal });
  }
}
