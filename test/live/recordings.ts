// Keeps a real server's responses as it sent them, and serves them again.
import { once } from 'node:events';
import { createServer, type IncomingMessage, request as httpRequest, type RequestListener } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface RecordedResponse {
  /** The request's path, and whether it had `tools`. Nothing else of it is kept, so no key is. */
  path: string;
  hadTools: boolean;
  status: number;
  headers: { 'content-type'?: string; server?: string };
  body: string;
}

type Handler = (request: IncomingMessage, sent: string, response: Parameters<RequestListener>[1]) => unknown;

async function serve(handler: Handler) {
  const server = createServer((request, response) => {
    text(request)
      .then((sent) => handler(request, sent, response))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}

const factsOf = ({ url = '' }: IncomingMessage, sent: string) => ({
  path: url.split('?')[0]!,
  hadTools: sent !== '' && 'tools' in JSON.parse(sent),
});

/** A proxy for the server at `baseUrl`. Its `url` takes the place of that. `edit` may change a request's body. */
export async function startRecorder(baseUrl: string, edit = (body: string) => body) {
  const { origin, protocol, host, pathname, search } = new URL(baseUrl);
  const send = protocol === 'https:' ? httpsRequest : httpRequest;
  const responses: RecordedResponse[] = [];

  const server = await serve(async (request, sent, response) => {
    const body = edit(sent);
    const { 'transfer-encoding': _chunked, ...given } = request.headers;
    const headers = {
      ...given,
      host,
      'accept-encoding': 'identity',
      'content-length': Buffer.byteLength(body),
    };
    const upstream = send(origin + request.url, { method: request.method, headers });
    response.on('close', () => upstream.destroy());
    const [reply] = (await once(upstream.end(body), 'response')) as [IncomingMessage];
    const named = Object.entries(reply.headers).filter(([name]) => /^(content-type|server)$/.test(name));
    const kept = {
      ...factsOf(request, sent),
      status: reply.statusCode!,
      headers: Object.fromEntries(named),
      body: '',
    };
    responses.push(kept);
    response.writeHead(kept.status, kept.headers).flushHeaders();
    for await (const piece of reply.setEncoding('utf8')) {
      kept.body += piece;
      response.write(piece);
    }
    response.end();
  });
  return { url: server.origin + pathname + search, stop: server.stop, responses };
}

/** Answers with what is in `queue`, in order, as long as the requests are like those that were recorded. */
export async function startReplay() {
  const queue: RecordedResponse[] = [];
  const server = await serve((request, sent, response) => {
    const { path, hadTools } = factsOf(request, sent);
    const next = queue.shift();
    if (next?.path === path && next.hadTools === hadTools)
      response.writeHead(next.status, next.headers).end(next.body);
    else response.writeHead(400).end('The recording has another request here.');
  });
  return { url: `${server.origin}/v1`, stop: server.stop, queue };
}
