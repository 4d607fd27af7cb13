import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '@toolyard/platform';
import { bodyOf, type Caller } from '../support/caller.js';

type Files = Record<string, string | Uint8Array>;

const FILES_PER_REQUEST = 100;

export function samples(...names: string[]): Files {
  return Object.fromEntries(names.map((name) => [name, readFileSync(packagePath('examples/samples', name))]));
}

/** The documents of a conversation or of a workspace's library, through the public API. */
export class Library {
  private constructor(
    readonly user: Caller,
    readonly id: string,
    readonly path = `/api/conversations/${id}`,
  ) {}

  /** A new library in the user's workspace, once these files have been read. */
  static async named(user: Caller, name: string, files: Files = {}) {
    const { id } = bodyOf(await user.post('/api/libraries', { name }));
    const library = new Library(user, id, `/api/libraries/${id}`);
    await library.upload(files);
    await library.settled();
    return library;
  }

  /** A new conversation, once these files have been read. */
  static async of(user: Caller, files: Files = {}, fields?: Record<string, string>) {
    const library = new Library(user, await user.createConversation());
    await library.upload(files, fields);
    await library.settled();
    return library;
  }

  async upload(files: Files, fields?: Record<string, string>) {
    const entries = Object.entries(files);
    const documents = [];
    while (entries.length > 0) {
      const batch = Object.fromEntries(entries.splice(0, FILES_PER_REQUEST));
      documents.push(...bodyOf(await this.user.upload(`${this.path}/documents`, batch, fields)).items);
    }
    return documents;
  }

  /** Resolves to the counts once no document is waiting or being read. */
  async settled() {
    for (let wait = 10; ; wait = Math.min(200, wait * 1.5)) {
      const { documents } = bodyOf(await this.user.get(this.path));
      if (documents.pending + documents.processing === 0) return documents;
      await sleep(wait);
    }
  }

  async documents(): Promise<any[]> {
    return bodyOf(await this.user.get(`${this.path}/documents?limit=1000`)).items;
  }

  async graph(query = '') {
    return bodyOf(await this.user.get(`${this.path}/graph${query}`));
  }

  query(query: string, mode?: string) {
    return this.user.invoke('query_knowledge_graph', { query, mode }, this.id);
  }
}
