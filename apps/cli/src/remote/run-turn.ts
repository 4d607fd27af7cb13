import type { Interface } from 'node:readline/promises';
import { type CallState, type LiveTurn, type Toolyard, ToolyardError } from '@toolyard/client';
import { exitInterrupted, exitOnNextInterrupt } from '../terminal/interrupt.js';
import { stderr, stdout } from '../terminal/output.js';
import { confirm, isInteractive } from '../terminal/prompt.js';
import { TurnView } from '../terminal/turn-view.js';

export interface TurnOptions {
  agent?: string;
  instructions?: string;
  model?: string;
  tools?: boolean;
  yes?: boolean;
  json?: boolean;
}

interface Question extends TurnOptions {
  query: string;
  /** Without one, the question opens a new conversation. */
  conversationId: string | undefined;
  /** The reader of typed lines, if the command has one open. */
  lines?: Interface;
}

/** Asks, shows the turn and settles its approvals. Ctrl-C cancels it, and a second one stops waiting. */
export async function runTurn(toolyard: Toolyard, question: Question): Promise<LiveTurn> {
  const { query, conversationId, agent, instructions, model, tools, yes, json, lines } = question;
  const view = json && !isInteractive() ? undefined : new TurnView(json ? stderr : stdout, stderr);
  const interrupt = new AbortController();
  let keepRunning: (() => void) | undefined;
  const onInterrupt = (): void => {
    keepRunning ??= exitOnNextInterrupt();
    interrupt.abort();
  };
  process.on('SIGINT', onInterrupt);
  try {
    const turn = await toolyard.ask(query, {
      conversation_id: conversationId,
      agent,
      instructions,
      model,
      mode: tools === false ? 'simple' : 'agent',
      approval: yes ? 'auto' : 'ask',
      on_busy: 'enqueue',
      // A terminal draws nothing, but a program that reads the JSON may.
      displays: json ? undefined : [],
      timezone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
    });
    const cancel = (): void => void turn.cancel().catch(exitInterrupted);
    if (interrupt.signal.aborted) cancel();
    interrupt.signal.addEventListener('abort', cancel);

    const decided = new Set<string>();
    for await (const _event of turn) {
      view?.show(turn.state);
      for (const call of turn.state.tool_calls) {
        if (call.status !== 'awaiting_approval' || decided.has(call.id)) continue;
        decided.add(call.id);
        await decide(turn, call, interrupt.signal, lines);
      }
    }
    view?.finish(turn.state);
    return turn;
  } finally {
    process.off('SIGINT', onInterrupt);
    keepRunning?.();
  }
}

async function decide(
  turn: LiveTurn,
  call: CallState,
  signal: AbortSignal,
  lines?: Interface,
): Promise<void> {
  try {
    if (!isInteractive()) {
      stderr.line('Declined, as there is no terminal to ask on. Pass --yes to allow writes.');
      await turn.deny(call.id, 'Nobody could be asked. The user can run the command again with --yes.');
      return;
    }
    const approved = await confirm('Go ahead?', { signal, lines });
    if (!signal.aborted) await (approved ? turn.approve(call.id) : turn.deny(call.id));
  } catch (error) {
    // Someone else has decided, or the turn has ended. Its events will say which.
    if (!(error instanceof ToolyardError && error.status === 409)) throw error;
  }
}
