import type { Document, Toolyard } from '@toolyard/client';
import { type Listing, useListing } from '../state/queries.js';
import { links } from '../state/route.js';
import { api } from '../state/session.js';
import { Store } from '../state/store.js';
import { refreshHere } from '../state/topics.js';
import { useMay } from '../state/workspace.js';

/** What documents belong to. Both kinds have the same routes under them. */
export interface Holder {
  readonly kind: 'conversations' | 'libraries';
  readonly id: string;
}

/** How far each document has been read, by file id. */
export const fractions = new Store<Record<string, number>>({});

export function noteProgress({ document, fraction }: { document: Document; fraction: number }): void {
  fractions.set({ ...fractions.get(), [document.file_id]: fraction });
  refreshHere('documents');
}

export function documentsOf({ kind }: Holder, client: Toolyard = api): Toolyard['documents'] {
  return kind === 'libraries' ? client.libraries.documents : client.documents;
}

export function documentsLink({ kind, id }: Holder): string {
  return kind === 'libraries' ? links.library(id) : links.conversation(id, 'documents');
}

export function useDocuments(
  holder: Holder,
  filter: { search?: string; status?: 'failed' } = {},
): Listing<Document> {
  return useListing(['documents', holder.id, filter], (cursor) =>
    documentsOf(holder).list(holder.id, { cursor, limit: 100, ...filter }),
  );
}

export function useMayChange({ kind }: Holder): boolean {
  return useMay(kind === 'libraries' ? 'library.write' : 'ask');
}
