import type { Document, Page } from '@toolyard/contracts';
import { type Http, multipart, route } from '../http.js';
import type { ListOptions, RequestOptions } from '../options.js';

export interface DocumentUploadOptions extends RequestOptions {
  /** For text that is not UTF-8, such as `gb18030`. */
  encoding?: string;
  /** `skip` leaves out a file that is there under another name. Under its own, it always is. */
  copies?: 'keep' | 'skip';
  /** In a conversation, `replace` has a file take the place of those of its name. In a library it always does. */
  if_exists?: 'keep' | 'replace';
}

export interface DocumentListOptions extends ListOptions {
  /** Only those with this in their name. */
  search?: string;
  status?: Document['status'];
}

/** The documents of conversations, or of libraries. `id` is the conversation's or the library's. */
export class Documents {
  readonly #http: Http;
  readonly #holders: string;

  constructor(http: Http, holders: 'conversations' | 'libraries' = 'conversations') {
    this.#http = http;
    this.#holders = holders;
  }

  /** Resolves once the files are stored. They are read in the background, which `watch` follows. */
  upload(
    id: string,
    files: File[],
    { signal, ...fields }: DocumentUploadOptions = {},
  ): Promise<{ items: Document[]; duplicates: string[] }> {
    const body = multipart(files, fields);
    return this.#http.json('POST', route`${this.#holders}/${id}/documents`, { body, signal });
  }

  /** Adds documents from the workspace's libraries, or from the user's conversations in it. */
  attach(id: string, fileIds: string[], options?: RequestOptions): Promise<{ items: Document[] }> {
    const body = { file_ids: fileIds };
    return this.#http.json('POST', route`${this.#holders}/${id}/documents`, { ...options, body });
  }

  list(id: string, options?: DocumentListOptions): Promise<Page<Document>> {
    return this.#http.list(route`${this.#holders}/${id}/documents`, options);
  }

  /** The file as it was uploaded. */
  download(id: string, fileId: string, options: RequestOptions = {}): Promise<Blob> {
    return this.#http.blob(route`${this.#holders}/${id}/documents/${fileId}/file`, options);
  }

  delete(id: string, fileId: string, options?: RequestOptions): Promise<void> {
    return this.#http.delete(route`${this.#holders}/${id}/documents/${fileId}`, options);
  }
}
