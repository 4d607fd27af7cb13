export interface ToolyardOptions {
  /** Where the gateway is, such as `http://127.0.0.1:3000`. */
  url: string | URL;
  /**
   * An API key or a JWT. A function is called before each request and every 20 s on an open socket,
   * so it should keep its token until that is about to expire.
   */
  token: string | (() => string | Promise<string>);
  /**
   * The id of the workspace to list, create and ask in. By default the personal one, or the one that a JWT names.
   * What is addressed by its id, a stream included, is found in any of the user's workspaces.
   */
  workspace?: string;
  /** How often a request that is safe to repeat is tried again. Default 4. */
  maxRetries?: number;
  /** How long a stream tries to reconnect before it throws. Default two minutes; may be `Infinity`. */
  reconnectTimeoutMs?: number;
  /** Sends the HTTP requests in place of the global `fetch`. */
  fetch?: (url: URL, init: RequestInit) => Promise<Response>;
}

export interface RequestOptions {
  signal?: AbortSignal;
}

export interface ListOptions extends RequestOptions {
  limit?: number;
  /** The `next_cursor` of the page before. */
  cursor?: string;
}

export interface IdempotentOptions extends RequestOptions {
  /** The same key gives the same outcome. By default each call has its own, which covers its retries. */
  idempotency_key?: string;
}

export interface StreamOptions extends RequestOptions {
  /** Told `true` whenever the socket is ready, and `false` whenever it is lost. */
  onConnection?: (connected: boolean) => void;
}

/** The options with their defaults filled in. */
export interface Endpoint {
  base: URL;
  token: () => string | Promise<string>;
  workspace: string | undefined;
  maxRetries: number;
  reconnectTimeoutMs: number;
  fetch: ToolyardOptions['fetch'];
}

export function toEndpoint(options: ToolyardOptions): Endpoint {
  const { url, token, workspace, maxRetries = 4, reconnectTimeoutMs = 120_000, fetch } = options;
  const base = new URL(url);
  // The slash keeps the path under which a proxy mounts the gateway.
  if (!base.pathname.endsWith('/')) base.pathname += '/';
  return {
    base,
    token: typeof token === 'string' ? () => token : token,
    workspace,
    maxRetries,
    reconnectTimeoutMs,
    fetch,
  };
}
