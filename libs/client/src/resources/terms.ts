import type { NewTerm, Page, Term, TermPatch } from '@toolyard/contracts';
import { type Http, route } from '../http.js';
import type { ListOptions, RequestOptions } from '../options.js';

/** The workspace's own definitions. The model is told those that a question touches. */
export class Terms {
  readonly #http: Http;

  constructor(http: Http) {
    this.#http = http;
  }

  create(term: NewTerm, options?: RequestOptions): Promise<Term> {
    return this.#http.json('POST', 'terms', { ...options, body: term });
  }

  list(options?: ListOptions): Promise<Page<Term>> {
    return this.#http.list('terms', options);
  }

  update(id: string, changes: TermPatch, options?: RequestOptions): Promise<Term> {
    return this.#http.json('PATCH', route`terms/${id}`, { ...options, body: changes });
  }

  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.#http.delete(route`terms/${id}`, options);
  }
}
