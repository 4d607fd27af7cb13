import type { Feedback, FeedbackPatch, NewFeedback, Page, Rating } from '@toolyard/contracts';
import { type Http, route } from '../http.js';
import type { ListOptions, RequestOptions } from '../options.js';

/** Users' ratings of answers, which the workspace's editors review. */
export class FeedbackQueue {
  readonly #http: Http;

  constructor(http: Http) {
    this.#http = http;
  }

  /** Shares the turn's question, answer and SQL with the workspace's editors. */
  give(turnId: string, feedback: NewFeedback, options?: RequestOptions): Promise<Feedback> {
    return this.#http.json('PUT', route`turns/${turnId}/feedback`, {
      ...options,
      body: feedback,
      repeatable: true,
    });
  }

  withdraw(turnId: string, options?: RequestOptions): Promise<void> {
    return this.#http.delete(route`turns/${turnId}/feedback`, options);
  }

  /** Latest first. */
  list(options?: ListOptions & { rating?: Rating; reviewed?: boolean }): Promise<Page<Feedback>> {
    return this.#http.list('feedback', options);
  }

  update(turnId: string, changes: FeedbackPatch, options?: RequestOptions): Promise<Feedback> {
    return this.#http.json('PATCH', route`feedback/${turnId}`, { ...options, body: changes });
  }
}
