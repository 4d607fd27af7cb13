import { applyEvent, type ConversationEvent, hasEnded, type TurnState } from '@toolyard/client';
import { type Holder, noteProgress } from '../documents/holder.js';
import { checkConnection, onReturn, persist } from '../state/connection.js';
import { api, noticeRefusal } from '../state/session.js';
import { Store } from '../state/store.js';
import { refresh, refreshHere } from '../state/topics.js';
import { refreshAfterTurn, waitUnwatched } from './unwatched.js';

const PAGE_SIZE = 20;

export interface ThreadView {
  /** Oldest first; absent until the first page has come. */
  turns?: TurnState[];
  /** The cursor of the turns before these. */
  earlier?: string | null;
  offline?: boolean;
  error?: unknown;
}

/**
 * A conversation's turns, kept up to date whoever asks them. Each unfinished turn is followed by its own
 * cursor, so nothing depends on the order in which the listing and the conversation's events arrive.
 */
export class Thread implements Holder {
  readonly view = new Store<ThreadView>({});
  readonly kind = 'conversations';
  /** The name of the agent that was picked here, or empty for none. Until then, the latest turn's goes on. */
  readonly agent = new Store<string | undefined>(undefined);

  private next: ThreadView = {};
  private renderDue = false;
  private followed = new Set<string>();
  /** The newest turn that a listing has given. None is missing up to it. */
  private lastListed: string | undefined;
  private catchingUp = Promise.resolve();
  private signal = AbortSignal.abort();

  constructor(readonly id: string) {}

  /** Returns the function that stops it. */
  start(): () => void {
    const controller = new AbortController();
    this.signal = controller.signal;
    this.followed = new Set();
    this.inBackground(this.catchUp().then(() => this.watch()));
    const stopListening = onReturn(() => this.inBackground(this.catchUp()));
    return () => {
      controller.abort();
      stopListening();
      for (const turn of this.next.turns ?? []) if (!hasEnded(turn)) waitUnwatched(turn.id);
    };
  }

  /** Shows a turn, and follows it unless it has ended. */
  track(turn: TurnState): void {
    // The page may have been left while the question was on its way.
    if (this.signal.aborted) return waitUnwatched(turn.id);
    if (this.followed.has(turn.id)) return;
    this.put(turn);
    if (hasEnded(turn)) refreshAfterTurn();
    else this.inBackground(this.follow(turn));
  }

  async loadEarlier(): Promise<void> {
    const page = await api.turns.list(this.id, { limit: PAGE_SIZE, cursor: this.next.earlier ?? undefined });
    this.update({
      turns: [...page.items.toReversed(), ...(this.next.turns ?? [])],
      earlier: page.next_cursor,
    });
  }

  /** The turn that made this call, which may be on a page that has yet to be read. */
  async turnOfCall(callId: string): Promise<TurnState | null> {
    for (;;) {
      const turn = this.next.turns?.find(({ tool_calls }) => tool_calls.some(({ id }) => id === callId));
      if (turn || !this.next.earlier) return turn ?? null;
      await this.loadEarlier();
    }
  }

  /** Whether another question came before this turn's. A retry asks the same one again. */
  isFollowUp({ query }: TurnState): boolean {
    return !!this.next.earlier || this.next.turns?.[0]?.query !== query;
  }

  setFeedback(turnId: string, feedback: TurnState['feedback']): void {
    const turn = this.find(turnId);
    if (turn) this.put({ ...turn, feedback });
  }

  /** One at a time, since each goes on from where the last one stopped. */
  private catchUp(): Promise<void> {
    const { signal } = this;
    const caughtUp = this.catchingUp.then(() => persist(() => this.readNewTurns(signal), signal));
    this.catchingUp = caughtUp.catch(() => {});
    return caughtUp;
  }

  /** At first the latest page; later, every turn since the last listing, so that a long absence leaves no gap. */
  private async readNewTurns(signal: AbortSignal): Promise<void> {
    const isFirst = this.next.earlier === undefined;
    const found: TurnState[] = [];
    let cursor: string | undefined;
    do {
      const page = await api.turns.list(this.id, { limit: PAGE_SIZE, cursor, signal });
      const known = page.items.findIndex(({ id }) => id === this.lastListed);
      found.unshift(...page.items.slice(0, known < 0 ? undefined : known).toReversed());
      cursor = (known < 0 && page.next_cursor) || undefined;
    } while (cursor && !isFirst);

    // A turn that was heard of sooner moves to its place in the server's order.
    const { turns: shown = [], earlier = cursor ?? null } = this.next;
    const others = shown.filter(({ id }) => !found.some((turn) => turn.id === id));
    const place = others.findIndex(({ id }) => id === this.lastListed) + 1;
    const turns = others.toSpliced(place, 0, ...found.map((turn) => this.find(turn.id) ?? turn));
    this.update({ turns, earlier });
    this.lastListed = found.at(-1)?.id ?? this.lastListed;
    for (const turn of turns) if (!hasEnded(turn)) this.track(turn);
  }

  private async watch(): Promise<void> {
    const onConnection = (connected: boolean): void => {
      this.update({ offline: !connected });
      if (!connected) return checkConnection();
      refreshHere('documents');
      this.inBackground(this.catchUp());
    };
    for await (const event of api.conversations.watch(this.id, { signal: this.signal, onConnection })) {
      if (event.type === 'document_status') {
        noteProgress(event);
      } else if (!this.find(event.turn_id)) {
        // Events don't say which turn this one retries. If the read fails, the next event tries again.
        await api.turns.get(event.turn_id, { signal: this.signal }).then(
          (turn) => this.track(turn),
          () => {},
        );
      }
    }
  }

  private async follow(turn: TurnState): Promise<void> {
    const { signal } = this;
    this.followed.add(turn.id);
    // The events tell the turn from its start.
    let state: TurnState = { ...turn, answer: '', rounds: [], tool_calls: [] };
    for await (const event of api.follow(turn.id, { signal })) {
      state = applyEvent(state, event);
      this.put(state);
      refreshWhatChanged(event);
    }
    // Only the stored turn has the times and the stop reason, and the answer stands without them.
    await api.turns.get(turn.id, { signal }).then(
      (stored) => this.put(stored),
      () => {},
    );
  }

  private find(turnId: string): TurnState | undefined {
    return this.next.turns?.find((turn) => turn.id === turnId);
  }

  private put(turn: TurnState): void {
    const { turns = [] } = this.next;
    const index = turns.findIndex((each) => each.id === turn.id);
    this.update({ turns: index < 0 ? [...turns, turn] : turns.with(index, turn) });
  }

  /** However fast events come, the page renders once a frame. */
  private update(change: ThreadView): void {
    this.next = { ...this.next, ...change };
    if (this.renderDue) return;
    this.renderDue = true;
    requestAnimationFrame(() => {
      this.renderDue = false;
      this.view.set(this.next);
    });
  }

  private inBackground(work: Promise<void>): void {
    const { signal } = this;
    work.catch((error: unknown) => {
      if (signal.aborted) return;
      noticeRefusal(error);
      this.update({ error });
    });
  }
}

function refreshWhatChanged(event: ConversationEvent): void {
  if (event.type === 'turn_started') refresh('conversations');
  // Points are taken when a call starts, and given back if it fails.
  if (event.type === 'tool_progress' || event.type === 'tool_result' || event.type === 'tool_error')
    refresh('me');
  if (event.type === 'done') refreshAfterTurn();
  // Removal and demotion stop a turn.
  if (event.type === 'done' && event.status !== 'completed') refreshHere('workspaces');
}
