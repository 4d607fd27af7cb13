import type {
  NewSource,
  Page,
  Source,
  SourcePatch,
  SourceTable,
  SourceTablePatch,
  SourceTest,
  SourceTestRequest,
} from '@toolyard/contracts';
import { type Http, route } from '../http.js';
import type { ListOptions, RequestOptions } from '../options.js';

/** Connected PostgreSQL, MySQL and MariaDB databases. */
export class Sources {
  readonly #http: Http;

  constructor(http: Http) {
    this.#http = http;
  }

  /** Connects, and lists the tables that the login may read. Nothing is stored. */
  test(connection: SourceTestRequest, options?: RequestOptions): Promise<SourceTest> {
    return this.#http.json('POST', 'sources/test', { ...options, body: connection });
  }

  /** Like `test`, with a stored source's login. It also lists the tables that are not chosen. */
  retest(id: string, options?: RequestOptions): Promise<SourceTest> {
    return this.#http.json('POST', route`sources/${id}/test`, options);
  }

  /** Resolves once the catalogue is read. */
  create(source: NewSource, options?: RequestOptions): Promise<Source> {
    return this.#http.json('POST', 'sources', { ...options, body: source });
  }

  list(options?: ListOptions): Promise<Page<Source>> {
    return this.#http.list('sources', options);
  }

  get(id: string, options?: RequestOptions): Promise<Source> {
    return this.#http.json('GET', route`sources/${id}`, options);
  }

  update(id: string, changes: SourcePatch, options?: RequestOptions): Promise<Source> {
    return this.#http.json('PATCH', route`sources/${id}`, { ...options, body: changes });
  }

  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.#http.delete(route`sources/${id}`, options);
  }

  /** Reads the catalogue again. What editors have added stays. */
  refresh(id: string, options?: RequestOptions): Promise<Source> {
    return this.#http.json('POST', route`sources/${id}/refresh`, options);
  }

  tables(id: string, options?: ListOptions): Promise<Page<SourceTable>> {
    return this.#http.list(route`sources/${id}/tables`, options);
  }

  /** Describes a table or its columns, hides columns, or adds joins. */
  updateTable(
    id: string,
    table: string,
    changes: SourceTablePatch,
    options?: RequestOptions,
  ): Promise<SourceTable> {
    return this.#http.json('PATCH', route`sources/${id}/tables/${table}`, { ...options, body: changes });
  }
}
