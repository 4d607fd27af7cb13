import type {
  DocumentStatusEvent,
  Graph,
  Invocation,
  Library,
  LibraryPatch,
  Mindmap,
  NewLibrary,
  Page,
} from '@toolyard/contracts';
import { type Http, randomKey, route } from '../http.js';
import type { IdempotentOptions, ListOptions, RequestOptions, StreamOptions } from '../options.js';
import { subscribe } from '../subscription.js';
import type { GraphOptions } from './conversations.js';
import { Documents } from './documents.js';

export class Libraries {
  /** As a conversation's, with a library's id. A file of the same name replaces the old one. */
  readonly documents: Documents;
  readonly #http: Http;

  constructor(http: Http) {
    this.#http = http;
    this.documents = new Documents(http, 'libraries');
  }

  create(library: NewLibrary, options?: RequestOptions): Promise<Library> {
    return this.#http.json('POST', 'libraries', { ...options, body: library });
  }

  list(options?: ListOptions): Promise<Page<Library>> {
    return this.#http.list('libraries', options);
  }

  get(id: string, options?: RequestOptions): Promise<Library> {
    return this.#http.json('GET', route`libraries/${id}`, options);
  }

  update(id: string, changes: LibraryPatch, options?: RequestOptions): Promise<Library> {
    return this.#http.json('PATCH', route`libraries/${id}`, { ...options, body: changes });
  }

  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.#http.delete(route`libraries/${id}`, options);
  }

  graph(id: string, { signal, ...query }: GraphOptions = {}): Promise<Graph> {
    return this.#http.json('GET', route`libraries/${id}/graph`, { query, signal });
  }

  mindmap(id: string, options?: RequestOptions): Promise<Mindmap> {
    return this.#http.json('GET', route`libraries/${id}/mindmap`, options);
  }

  /** Runs `generate_mindmap` on the library, and waits for it. A failure is in the result, and is not thrown. */
  makeMindmap(id: string, options: IdempotentOptions = {}): Promise<Invocation> {
    const { idempotency_key = randomKey(), signal } = options;
    return this.#http.json('POST', route`libraries/${id}/mindmap`, {
      idempotencyKey: idempotency_key,
      signal,
    });
  }

  /** Its documents' progress, until the loop is left. List them again in `onConnection`, for what was missed. */
  async *watch(id: string, options: StreamOptions = {}): AsyncIterable<DocumentStatusEvent> {
    const events = subscribe(this.#http.endpoint, () => [{ type: 'subscribe', library_id: id }], options);
    for await (const event of events) if (event.type === 'document_status') yield event;
  }
}
