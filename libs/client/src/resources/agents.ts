import type { Agent, AgentPatch, NewAgent, Page } from '@toolyard/contracts';
import { type Http, route } from '../http.js';
import type { ListOptions, RequestOptions } from '../options.js';

export class Agents {
  readonly #http: Http;

  constructor(http: Http) {
    this.#http = http;
  }

  create(agent: NewAgent, options?: RequestOptions): Promise<Agent> {
    return this.#http.json('POST', 'agents', { ...options, body: agent });
  }

  list(options?: ListOptions): Promise<Page<Agent>> {
    return this.#http.list('agents', options);
  }

  get(id: string, options?: RequestOptions): Promise<Agent> {
    return this.#http.json('GET', route`agents/${id}`, options);
  }

  /** Null puts a list back to all, and clears the instructions or the model. */
  update(id: string, changes: AgentPatch, options?: RequestOptions): Promise<Agent> {
    return this.#http.json('PATCH', route`agents/${id}`, { ...options, body: changes });
  }

  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.#http.delete(route`agents/${id}`, options);
  }
}
