import { uploadDocuments } from '../documents/uploads.js';
import { report, toast } from '../state/actions.js';
import { api } from '../state/session.js';
import { allows } from '../state/workspace.js';
import { importTables, isTableFile } from '../tables/imports.js';
import { currentText } from '../text/index.js';
import { draftOf } from './drafts.js';
import { discardIfEmpty, enterConversation } from './new-conversation.js';
import type { Thread } from './thread.js';

function kindOf(file: File): 'table' | 'image' | 'document' {
  if (isTableFile(file.name)) return 'table';
  return file.type.startsWith('image/') ? 'image' : 'document';
}

/** Sends each file where its kind belongs: to the workspace's tables, the message or the conversation. */
export function attach(thread: Thread | undefined, files: File[]): void {
  const { table = [], image = [], document = [] } = Object.groupBy(files, kindOf);
  if (allows('table.write')) importTables(table);
  else if (table.length > 0) toast.set({ tone: 'accent', message: currentText().chat.noTables });
  const adding =
    thread || document.length === 0 ? add(thread?.id, image, document) : openWith(image, document);
  adding.catch(report);
}

/** Documents need a conversation, which is shown while they are uploaded. */
async function openWith(images: File[], documents: File[]): Promise<void> {
  const { id } = await api.conversations.create();
  enterConversation(id);
  await add(id, images, documents);
  // A failure here would only hide the upload's own.
  await discardIfEmpty(id).catch(() => {});
}

async function add(conversationId: string | undefined, images: File[], documents: File[]): Promise<void> {
  await Promise.all([
    conversationId && uploadDocuments({ kind: 'conversations', id: conversationId }, documents),
    ...images.map((file) => addImage(conversationId, file).catch(report)),
  ]);
}

async function addImage(conversationId: string | undefined, file: File): Promise<void> {
  const { image_url } = await api.uploadImage(file);
  const draft = draftOf(conversationId);
  draft.set({ ...draft.get(), images: [...draft.get().images, image_url] });
}
