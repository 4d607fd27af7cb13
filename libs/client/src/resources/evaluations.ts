import type { Evaluation, EvaluationSummary, NewEvaluation, Page } from '@toolyard/contracts';
import { type Http, route } from '../http.js';
import type { ListOptions, RequestOptions } from '../options.js';

/** Runs that ask all verified questions, and compare the results with the verified SQL's. */
export class Evaluations {
  readonly #http: Http;

  constructor(http: Http) {
    this.#http = http;
  }

  start(evaluation: NewEvaluation = {}, options?: RequestOptions): Promise<Evaluation> {
    return this.#http.json('POST', 'evaluations', { ...options, body: evaluation });
  }

  /** Newest first. */
  list(options?: ListOptions): Promise<Page<EvaluationSummary>> {
    return this.#http.list('evaluations', options);
  }

  get(id: string, options?: RequestOptions): Promise<Evaluation> {
    return this.#http.json('GET', route`evaluations/${id}`, options);
  }

  cancel(id: string, options?: RequestOptions): Promise<Evaluation> {
    return this.#http.json('POST', route`evaluations/${id}/cancel`, { ...options, repeatable: true });
  }

  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.#http.delete(route`evaluations/${id}`, options);
  }
}
