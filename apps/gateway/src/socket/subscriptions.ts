import type { Actor, Permission } from '@toolyard/access';
import { ApiError, faultOf, logger } from '@toolyard/platform';
import type { ConversationFeed, TurnFeed, TurnHead } from '@toolyard/turns';
import type { MemberWatch } from '../access/member-watch.js';
import { refusalBody } from '../http/refusal.js';
import { type InFlight, isSmall } from '../streams/in-flight.js';
import { CLOSE, type Peer } from './peer.js';

const MAX_WATCHED = 1000;
const TURNS_REMEMBERED = 1000;

type Watched = { conversation_id: string } | { library_id: string };

interface Following {
  conversationId: string;
  controller: AbortController;
}

/** The turns, conversations and libraries that one socket follows. */
export class Subscriptions {
  private readonly turns = new Map<string, Following>();
  private readonly watched = new Map<string, () => void>();
  /** The latest turns told here. A conversation may report one after it has ended. */
  private readonly told = new Set<string>();

  constructor(
    private readonly peer: Peer,
    private readonly inFlight: InFlight,
    private readonly turnFeed: TurnFeed,
    private readonly conversationFeed: ConversationFeed,
    private readonly members: MemberWatch,
    /** Runs a step after the socket's earlier requests have been answered. */
    private readonly inOrder: (step: () => void) => void,
  ) {}

  isFollowing(turnId: string): boolean {
    return this.turns.has(turnId);
  }

  /** Takes the place of an earlier subscription to the same turn. */
  follow(head: TurnHead, after?: string): void {
    this.unfollow(head.id);
    const following = { conversationId: head.conversation_id, controller: new AbortController() };
    this.turns.set(head.id, following);
    this.remember(head.id);
    const release = this.members.hold(head, 'ask', (refusal) => {
      if (this.turns.get(head.id) !== following) return;
      this.unfollow(head.id);
      this.tellEnded({ turn_id: head.id }, refusal);
    });
    void this.relay(head, after, following.controller.signal).finally(() => {
      release();
      if (this.turns.get(head.id) === following) this.turns.delete(head.id);
    });
  }

  unfollow(turnId: string): void {
    this.turns.get(turnId)?.controller.abort();
    this.turns.delete(turnId);
  }

  watchConversation(actor: Actor, conversationId: string): Promise<void> {
    return this.watch(actor, 'ask', { conversation_id: conversationId }, () =>
      this.conversationFeed.watch(conversationId, {
        documentStatus: (json) => this.peer.push(json),
        // In order, so that a turn which this socket has asked for is `accepted` before its events come.
        turn: (head) =>
          this.inOrder(() => {
            const isNew = !this.told.has(head.id) && !this.isFollowing(head.id);
            if (isNew && this.watched.has(conversationId)) this.follow(head);
          }),
      }),
    );
  }

  watchLibrary(actor: Actor, libraryId: string): Promise<void> {
    return this.watch(actor, 'library.read', { library_id: libraryId }, () =>
      this.conversationFeed.watchLibrary(libraryId, (json) => this.peer.push(json)),
    );
  }

  /** `id` is a conversation's or a library's. */
  unwatch(id: string): void {
    this.watched.get(id)?.();
    this.watched.delete(id);
    for (const [turnId, following] of this.turns) {
      if (following.conversationId !== id) continue;
      this.unfollow(turnId);
      this.told.delete(turnId);
    }
  }

  clear(): void {
    for (const turnId of this.turns.keys()) this.unfollow(turnId);
    for (const id of this.watched.keys()) this.unwatch(id);
  }

  /** Listens for as long as the actor keeps the permission. */
  private async watch(
    actor: Actor,
    permission: Permission,
    target: Watched,
    listen: () => Promise<() => void>,
  ): Promise<void> {
    const id = 'library_id' in target ? target.library_id : target.conversation_id;
    if (this.watched.has(id)) return;
    if (this.watched.size >= MAX_WATCHED) {
      const message = `A socket follows at most ${MAX_WATCHED} conversations and libraries. Unsubscribe from some.`;
      throw new ApiError(409, 'too_many_subscriptions', message);
    }
    const stop = await listen();
    const release = this.members.hold(actor, permission, (refusal) => {
      this.unwatch(id);
      this.tellEnded(target, refusal);
    });
    this.watched.set(id, () => {
      stop();
      release();
    });
  }

  private tellEnded(subscription: { turn_id: string } | Watched, refusal: ApiError): void {
    void this.peer.answer({ type: 'rejected', ...subscription, ...refusalBody(refusal) });
  }

  private remember(turnId: string): void {
    this.told.add(turnId);
    const [oldest] = this.told;
    if (oldest && this.told.size > TURNS_REMEMBERED) this.told.delete(oldest);
  }

  private async relay(head: TurnHead, after: string | undefined, signal: AbortSignal): Promise<void> {
    try {
      for await (const { json, pieces = [json] } of this.turnFeed.follow(head, after, signal)) {
        if (isSmall(pieces)) await this.peer.send(json, signal);
        else
          await this.inFlight.sending(head.user_id, pieces, signal, (slices) =>
            this.peer.sendSlices(slices, signal),
          );
      }
    } catch (error) {
      if (signal.aborted) return;
      // The client would wait for ever on a socket that has dropped one of its turns.
      logger.error({ turn_id: head.id, ...faultOf(error) }, 'cannot relay events');
      this.peer.socket.close(CLOSE.fault, 'Reconnect and resume');
    }
  }
}
