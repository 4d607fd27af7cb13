import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolyard/access';
import { type Query, type Turn, TurnEvent } from '@toolyard/contracts';
import { ApiError, Settings } from '@toolyard/platform';
import {
  Approvals,
  Cancellation,
  Intake,
  type NewTurn,
  TurnFeed,
  type TurnHead,
  TurnReader,
} from '@toolyard/turns';
import type { ChatRequest, Delta } from './format.js';
import { ForwardText } from './forward-text.js';
import { readMessages } from './messages.js';
import { choicesOf, modelNotFound } from './models.js';

export interface ChatOptions extends Pick<Query, 'approval' | 'timezone'> {
  actor: Actor;
  conversationId?: string;
}

export interface Outcome {
  turn: Turn;
  /** What to add to the answer, if writes were declined. */
  notice: string;
}

/** Runs a turn for a client that can neither approve a write nor resume. */
@Injectable()
export class ChatTurns {
  private readonly whyDeclined: string;

  constructor(
    private readonly intake: Intake,
    private readonly feed: TurnFeed,
    private readonly reader: TurnReader,
    private readonly approvals: Approvals,
    private readonly cancellation: Cancellation,
    settings: Settings,
  ) {
    const wayOut = settings.file.policy.auto_approval ? ', or send the header X-Approval: auto' : '';
    this.whyDeclined = `A write needs approval, which this chat client can't give. Ask in Toolyard's console${wayOut}.`;
  }

  async start(request: ChatRequest, { actor, conversationId, ...options }: ChatOptions): Promise<TurnHead> {
    const { mode, agent } = choicesOf(request.model);
    const { query, history, instructions } = readMessages(request.messages);
    const turn = (on_busy: Query['on_busy']): NewTurn => ({
      actor,
      // Clients ask for a title while the answer runs, with the same headers. That must not wait for it.
      conversationId: mode === 'agent' ? conversationId : undefined,
      query: { query, instructions, mode, agent, on_busy, displays: [], ...options },
      history,
    });
    // `reject` comes first because it clears a turn that only awaits approval, which might hold us up for a day.
    return this.intake.accept(turn('reject')).catch((error: unknown) => {
      if (error instanceof ApiError && error.code === 'unknown_agent') throw modelNotFound();
      if (error instanceof ApiError && error.code === 'conversation_busy')
        return this.intake.accept(turn('enqueue'));
      throw error;
    });
  }

  /** Throws unless the turn completes. The signal cancels it. */
  async finish(
    head: TurnHead,
    signal: AbortSignal,
    onDelta?: (delta: Delta) => Promise<void>,
  ): Promise<Outcome> {
    const text = new ForwardText();
    const declined = new Map<string, string>();
    const say = async (content: string): Promise<void> => (content ? onDelta?.({ content }) : undefined);
    const decline = async (callId: string, toolName: string): Promise<void> => {
      declined.set(callId, toolName);
      await this.decline(head, callId);
    };
    const catchUp = async ({ rounds, tool_calls: calls }: Turn): Promise<void> => {
      for (const { round, text: whole } of rounds) await say(text.settle(round, whole));
      text.reset();
      for (const call of calls)
        if (call.status === 'awaiting_approval') await decline(call.id, call.tool_name);
    };

    let ended = false;
    try {
      for await (const frame of this.feed.follow(head, undefined, signal)) {
        // In a rollout, a newer worker may send an event that this gateway doesn't know.
        const event = TurnEvent.safeParse(JSON.parse(frame.json)).data;
        if (!event) continue;
        if (event.type === 'response') await say(text.add(event.round, event.content));
        else if (event.type === 'reasoning') await onDelta?.({ reasoning_content: event.content });
        else if (event.type === 'reset' && event.round !== undefined) text.reset();
        else if (event.type === 'approval_required') await decline(event.call_id, event.tool_name);
        else if (event.type === 'snapshot') await catchUp(event.turn);
        else if (event.type === 'done') ended = true;
      }
    } finally {
      if (!ended) await this.cancellation.cancelTurn(head);
    }

    const turn = await this.reader.get(head);
    if (turn.error) throw new ApiError(502, turn.error.code, turn.error.message);
    if (turn.status !== 'completed') throw new ApiError(409, 'cancelled', 'The turn was cancelled.');
    await say(text.settle(turn.rounds.length, turn.answer));
    const tools = [...new Set(declined.values())].join(', ');
    return { turn, notice: tools && `\n\n(Declined: ${tools}. ${this.whyDeclined})` };
  }

  private async decline(head: TurnHead, callId: string): Promise<void> {
    try {
      await this.approvals.decide(head, { call_id: callId, approved: false, reason: this.whyDeclined });
    } catch (error) {
      // The turn has been cancelled in the meantime.
      if (!(error instanceof ApiError)) throw error;
    }
  }
}
