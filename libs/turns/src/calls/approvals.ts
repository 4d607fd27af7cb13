import { Injectable } from '@nestjs/common';
import { type Decision, type JsonObject, toolError, ToolResult } from '@toolyard/contracts';
import { ApiError, logger, notFound, Settings } from '@toolyard/platform';
import { Database, requireId, statement, throughOutage } from '@toolyard/store';
import { ClaimLost, Dispatcher, finishingClaims } from '@toolyard/work';
import { z } from 'zod';
import * as facts from '../events/facts.js';
import { Publisher } from '../events/publisher.js';
import { ADVANCE_TURNS, LOCK_TURNS } from '../scheduling.js';
import type { TurnHead } from '../turn-reader.js';
import { type CallClaim, StoredCall } from './calls.js';

const REQUESTING = finishingClaims({ preview: 'json', timeout_ms: 'bigint' });
const REQUEST = statement(
  `WITH claim AS (${REQUESTING.sql})
   UPDATE tool_calls SET approval = 'requested', preview = claim.preview, approval_expires_at = now() + timeout_ms * interval '1 ms'
   FROM claim WHERE id = subject_id RETURNING id`,
);

// A decision that comes too late counts as the expiry ($4), also if no sweep has recorded that yet.
const DECIDE = statement(
  `UPDATE tool_calls SET (approval, result, finished_at, approval_expires_at) = (
     SELECT CASE WHEN denial IS NULL THEN 'approved' ELSE 'denied' END, denial,
       CASE WHEN denial IS NOT NULL THEN now() END, NULL::timestamptz
     FROM (SELECT CASE WHEN approval_expires_at < now() THEN $4::json ELSE $3::json END AS denial) decision
   )
   WHERE id = $1 AND turn_id = $2 AND approval = 'requested' AND result IS NULL RETURNING id`,
);

const EXPIRY = toolError(
  'denied',
  'Nobody answered the request for approval in time, so nothing was changed. The user did not refuse it.',
  { expired: true },
);

const State = StoredCall.pick({ id: true, tool_name: true, approval: true }).extend({
  denial: ToolResult.nullable(),
});
const STATE = statement(
  `SELECT id, tool_name, approval, CASE WHEN approval = 'denied' THEN result END AS denial
   FROM tool_calls WHERE id = $1 AND turn_id = $2`,
  State,
);

const EXPIRED = statement(
  'SELECT id, turn_id FROM tool_calls WHERE approval_expires_at < now() LIMIT 100',
  z.object({ id: z.string(), turn_id: z.string() }),
);

/** A write that waits for a person is only a row: it holds no worker, job or transaction. */
@Injectable()
export class Approvals {
  constructor(
    private readonly database: Database,
    private readonly dispatcher: Dispatcher,
    private readonly publisher: Publisher,
    private readonly settings: Settings,
  ) {}

  async request(claim: CallClaim, turnId: string, preview: JsonObject): Promise<void> {
    const call = claim.subject;
    const values = REQUESTING.values([
      { claim, preview: JSON.stringify(preview), timeout_ms: this.settings.env.APPROVAL_TIMEOUT_MS },
    ]);
    const [, stored] = await throughOutage(() =>
      this.database.batch((session) => [session.all(LOCK_TURNS, [[turnId]]), session.first(REQUEST, values)]),
    );
    if (!stored) throw new ClaimLost();
    await this.publisher.publish(turnId, [facts.keys.call(call.id)], [facts.askedApproval(call, preview)]);
  }

  /** The same decision again changes nothing, and the opposite one is refused. */
  async decide(turn: TurnHead, { call_id, approved, reason }: Decision): Promise<void> {
    const message = `The user denied this call, so nothing was changed.${reason ? ` Their reason: ${reason}` : ''}`;
    const denial = approved ? undefined : toolError('denied', message);
    const call = await this.record(turn.id, requireId(call_id, 'call'), denial);
    if (!call) throw notFound('call in this turn');
    const { approval } = call;
    if (approval === (approved ? 'approved' : 'denied')) return;
    if (call.denial?.expired)
      throw new ApiError(
        409,
        'already_decided',
        'The request for approval has expired. Ask for the change again.',
      );
    throw approval === 'approved' || approval === 'denied'
      ? new ApiError(409, 'already_decided', `This call has already been ${approval}.`)
      : new ApiError(409, 'not_awaiting_approval', 'This call is not waiting for approval.');
  }

  /** Ends a call with this result, if it is still waiting. */
  async withdraw(turnId: string, callId: string, result: ToolResult): Promise<void> {
    await this.record(turnId, callId, result);
  }

  async denyExpired(): Promise<void> {
    for (const { id, turn_id } of await this.database.all(EXPIRED)) await this.record(turn_id, id, EXPIRY);
  }

  /** Approves, or denies with a result, if the call is still waiting. Gives its state afterwards. */
  private async record(
    turnId: string,
    callId: string,
    denial: ToolResult | undefined,
  ): Promise<z.infer<typeof State> | undefined> {
    const [, changed, call, runnable] = await this.database.batch((session) => [
      session.all(LOCK_TURNS, [[turnId]]),
      session.first(DECIDE, [callId, turnId, JSON.stringify(denial), JSON.stringify(EXPIRY)]),
      session.first(STATE, [callId, turnId]),
      session.all(ADVANCE_TURNS, [[turnId], this.settings.env.WORK_DEADLINE_MS]),
    ]);
    if (changed && call) {
      logger.info(
        { turn_id: turnId, call_id: callId, tool: call.tool_name, approval: call.approval },
        'tool call decided',
      );
      if (call.denial)
        await this.publisher.publish(turnId, [facts.keys.call(callId)], [facts.settled(call, call.denial)]);
    }
    await this.dispatcher.enqueue(runnable);
    return call;
  }
}
