import { isRefused, uploads } from '../documents/uploads.js';
import { refresh } from '../state/queries.js';
import { links, navigate, route } from '../state/route.js';
import { api } from '../state/session.js';
import { addToDraft, takeDraft } from './drafts.js';

/** The new chat has become this conversation, and what is being written goes along. */
export function enterConversation(id: string): void {
  refresh('conversations');
  // The user may have gone elsewhere while the server was answering.
  if (route.get().page !== 'new') return;
  addToDraft(id, takeDraft(undefined));
  navigate(links.conversation(id));
}

/** Makes a conversation for `fill`, and takes it away again if that fails. */
export async function inNewConversation(fill: (id: string) => Promise<void>): Promise<void> {
  const { id } = await api.conversations.create();
  try {
    await fill(id);
  } catch (error) {
    // A question whose reply was lost may have been accepted. The error to show is the first.
    await hasTurns(id)
      .then((asked) => (asked ? undefined : discard(id)))
      .catch(() => {});
    throw error;
  }
  enterConversation(id);
}

/** For a conversation that was opened for files, all of which may have been refused. */
export async function discardIfEmpty(id: string): Promise<void> {
  const [{ title, documents }, asked] = await Promise.all([api.conversations.get(id), hasTurns(id)]);
  const uploading = uploads.get().some((each) => each.holder.id === id && !isRefused(each));
  if (!title && !asked && !uploading && !Object.values(documents).some(Boolean)) await discard(id);
}

async function hasTurns(id: string): Promise<boolean> {
  return (await api.turns.list(id, { limit: 1 })).items.length > 0;
}

async function discard(id: string): Promise<void> {
  const shown = route.get();
  addToDraft(undefined, takeDraft(id));
  // Back should not lead to what is gone.
  if (shown.page === 'conversation' && shown.id === id) location.replace(links.new);
  await api.conversations.delete(id);
  refresh('conversations');
}
