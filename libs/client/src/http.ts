import type { Refusal } from '@toolyard/contracts';
import { backoffMs, pause } from './backoff.js';
import { ToolyardError, unreachable } from './error.js';
import type { Endpoint, ListOptions } from './options.js';

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
type Fields = Record<string, string | number | boolean | undefined>;

interface Request {
  query?: Fields;
  body?: object;
  idempotencyKey?: string;
  /** Sending it twice does no more than sending it once. */
  repeatable?: boolean;
  signal?: AbortSignal;
}

const PASSING_FAULTS = new Set([502, 503, 504]);
const LONGEST_WAIT_MS = 10_000;

/**
 * Replies are typed but not validated: a client is often older than its server, and has to let through
 * the fields and values that it doesn't know.
 */
export class Http {
  constructor(readonly endpoint: Endpoint) {}

  json<Reply>(method: Method, path: string, request: Request = {}): Promise<Reply> {
    return this.send(method, path, request, (response) => response.json() as Promise<Reply>);
  }

  list<Reply>(path: string, { signal, ...query }: ListOptions = {}): Promise<Reply> {
    return this.json('GET', path, { query, signal });
  }

  blob(path: string, request: Request): Promise<Blob> {
    return this.send('GET', path, request, (response) => response.blob());
  }

  async delete(path: string, request: Request = {}): Promise<void> {
    await this.send('DELETE', path, request, (response) => response.text());
  }

  private async send<Reply>(
    method: Method,
    path: string,
    request: Request,
    read: (response: Response) => Promise<Reply>,
  ): Promise<Reply> {
    const { signal, idempotencyKey } = request;
    const repeatable = request.repeatable ?? (method === 'GET' || method === 'PATCH' || !!idempotencyKey);
    const url = new URL(`api/${path}`, this.endpoint.base);
    for (const [name, value] of definedEntries(request.query)) url.searchParams.set(name, value);

    for (let attempt = 0; ; attempt++) {
      const content = encode(request, await this.endpoint.token(), this.endpoint.workspace);
      let failure: ToolyardError;
      let waitMs = backoffMs(attempt);
      try {
        const response = await (this.endpoint.fetch ?? fetch)(url, { method, signal, ...content });
        if (response.ok) return await read(response);
        failure = await refusalOf(response, url);
        waitMs = Math.max(waitMs, Number(response.headers.get('retry-after')) * 1000 || 0);
      } catch (cause) {
        signal?.throwIfAborted();
        failure = unreachable(url, cause);
      }
      const passing = failure.status === undefined || PASSING_FAULTS.has(failure.status);
      const worthRetrying = failure.status === 429 || (repeatable && passing);
      if (!worthRetrying || attempt >= this.endpoint.maxRetries || waitMs > LONGEST_WAIT_MS) throw failure;
      await pause(waitMs, signal);
    }
  }
}

/** A path whose interpolated ids each stay one segment. */
export function route(parts: TemplateStringsArray, ...ids: string[]): string {
  return String.raw(parts, ...ids.map(segment));
}

/** An empty id, `.` or `..` would lead to another route, however it is escaped. With a space it is only unknown. */
function segment(id: string): string {
  return encodeURIComponent(/^\.{0,2}$/.test(id) ? `${id} ` : id);
}

/** The fields go first, so that the server knows them when the files begin. */
export function multipart(files: File[], fields?: Fields): FormData {
  const form = new FormData();
  for (const [name, value] of definedEntries(fields)) form.append(name, value);
  for (const file of files) form.append('file', file);
  return form;
}

/** Not `randomUUID`, which a page served over plain HTTP lacks. */
export function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

function definedEntries(fields: Fields = {}): [string, string][] {
  return Object.entries(fields).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
}

function encode(
  { body, idempotencyKey }: Request,
  token: string,
  workspace: string | undefined,
): RequestInit {
  const headers = new Headers({ authorization: `Bearer ${token}` });
  if (workspace !== undefined) headers.set('x-workspace-id', workspace);
  if (idempotencyKey) headers.set('idempotency-key', idempotencyKey);
  if (body === undefined || body instanceof FormData) return { headers, body };
  headers.set('content-type', 'application/json');
  return { headers, body: JSON.stringify(body) };
}

async function refusalOf(response: Response, url: URL): Promise<ToolyardError> {
  const { status } = response;
  // A proxy in front of the gateway refuses in its own format.
  const body = (await response.json().catch(() => null)) as Partial<Refusal> | null;
  const error = body?.error?.code
    ? body.error
    : { code: 'http_error', message: `${url.href} answered ${status}.` };
  return new ToolyardError(error, { status });
}
