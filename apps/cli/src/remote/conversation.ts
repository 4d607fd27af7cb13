import { type Toolyard, ToolyardError } from '@toolyard/client';
import { recall, remember } from '../local/remembered.js';

export interface ConversationOptions {
  conversation?: string;
  new?: boolean;
}

/** One for each user and workspace. A personal workspace has its user's id. */
async function memoryOf(toolyard: Toolyard): Promise<string> {
  const { id } = await toolyard.me();
  const { workspace = id } = toolyard;
  return `conversation-${encodeURIComponent(workspace === id ? id : `${id}-${workspace}`)}`;
}

/** Documents belong to a conversation, so later commands go on with the one that got the last upload. */
export async function rememberConversation(toolyard: Toolyard, id: string): Promise<void> {
  remember(await memoryOf(toolyard), id);
}

/** Undefined where a new one is wanted. A question opens that itself, so that a refusal leaves none behind. */
export async function existingConversation(
  toolyard: Toolyard,
  options: ConversationOptions,
): Promise<string | undefined> {
  if (options.conversation !== undefined) return (await toolyard.conversations.get(options.conversation)).id;
  const remembered = options.new ? undefined : recall(await memoryOf(toolyard));
  if (remembered) {
    try {
      return (await toolyard.conversations.get(remembered)).id;
    } catch (error) {
      if (!(error instanceof ToolyardError && error.status === 404)) throw error;
    }
  }
  return undefined;
}
