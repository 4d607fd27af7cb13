import { Injectable } from '@nestjs/common';
import { EventLog } from '@toolyard/messaging';
import { logger, messageOf } from '@toolyard/platform';
import { Database, type Statement, statement } from '@toolyard/store';
import { z } from 'zod';

const BATCH = 1000;
/** Long enough for a client that is following a cancelled turn to get its `done`. */
const LAST_READ_SECONDS = 5;

const WithId = z.object({ id: z.string() });
const OF_USER = statement(
  'SELECT turns.id FROM conversations JOIN turns ON conversation_id = conversations.id WHERE conversations.user_id = $1',
  WithId,
);
const OF_WORKSPACE = statement(
  'SELECT turns.id FROM conversations JOIN turns ON conversation_id = conversations.id WHERE conversations.workspace_id = $1',
  WithId,
);
const OF_CONVERSATION = statement('SELECT id FROM turns WHERE conversation_id = $1', WithId);

/** Takes turns' events out of Redis. Call it after cancelling the turns, and before deleting them. */
@Injectable()
export class LogRemoval {
  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
  ) {}

  ofUser(userId: string): Promise<void> {
    return this.expire(OF_USER, userId, 0);
  }

  ofWorkspace(workspaceId: string): Promise<void> {
    return this.expire(OF_WORKSPACE, workspaceId, LAST_READ_SECONDS);
  }

  ofConversation(conversationId: string): Promise<void> {
    return this.expire(OF_CONVERSATION, conversationId, LAST_READ_SECONDS);
  }

  private async expire(turns: Statement<{ id: string }>, ownerId: string, seconds: number): Promise<void> {
    const ids = (await this.database.all(turns, [ownerId])).map(({ id }) => id);
    try {
      for (let at = 0; at < ids.length; at += BATCH)
        await this.log.expire(ids.slice(at, at + BATCH), seconds);
    } catch (error) {
      logger.warn({ cause: messageOf(error) }, 'could not remove events; they will expire');
    }
  }
}
