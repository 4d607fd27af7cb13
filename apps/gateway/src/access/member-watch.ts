import type { ServerResponse } from 'node:http';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { type Actor, type Permission, refusalOf } from '@toolyard/access';
import { Role } from '@toolyard/contracts';
import { Signals } from '@toolyard/messaging';
import { type ApiError, logger, messageOf, periodically, type Release } from '@toolyard/platform';
import { Database, statement } from '@toolyard/store';
import { LapsedWork } from '@toolyard/turns';
import { z } from 'zod';
import { whenOver } from '../http/disconnect.js';

const CHANNEL = 'members';
const POLL_MS = 2000;

const ROLES = statement(
  `SELECT (SELECT role FROM members WHERE workspace_id = held.workspace_id AND user_id = held.user_id) AS role
   FROM unnest($1::uuid[], $2::uuid[]) WITH ORDINALITY held (workspace_id, user_id, position) ORDER BY position`,
  z.object({ role: Role.nullable() }),
);

/** Told what a new request would be. It is told again at each check, until it is released. */
type OnLapse = (refusal: ApiError) => void;

type Holder = Pick<Actor, 'workspace_id' | 'user_id'>;

interface Hold extends Holder {
  permission: Permission;
  onLapse: OnLapse;
}

/** A body that is still coming or going could be drawn out for as long as its client likes. */
function cutTransfer(response: ServerResponse): void {
  if (!response.req.complete || (response.headersSent && !response.writableEnded)) response.destroy();
}

/** Whatever outlives the check of a member's role: it is ended, on every gateway, when they lose that role. */
@Injectable()
export class MemberWatch implements OnModuleInit, OnModuleDestroy {
  private readonly holds = new Set<Hold>();
  private readonly requests = new WeakMap<ServerResponse, Release>();
  private readonly stopPolling = periodically('member check', POLL_MS, () => this.check([...this.holds]));

  constructor(
    private readonly database: Database,
    private readonly signals: Signals,
    private readonly lapsedWork: LapsedWork,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.signals.listen(CHANNEL, (workspaceId) => {
      // The poll repeats a look that fails.
      this.check([...this.holds].filter(({ workspace_id }) => workspace_id === workspaceId)).catch(() => {});
    });
  }

  hold({ workspace_id, user_id }: Holder, permission: Permission, onLapse: OnLapse): Release {
    const hold = { workspace_id, user_id, permission, onLapse };
    // Nobody can lose their personal workspace.
    if (workspace_id !== user_id) this.holds.add(hold);
    return () => void this.holds.delete(hold);
  }

  /** Until the response is over. A later call for the same response takes the place of this one. */
  holdRequest(response: ServerResponse, holder: Holder, permission: Permission, onLapse?: OnLapse): void {
    this.requests.get(response)?.();
    if (holder.workspace_id === holder.user_id) return;
    const over = whenOver(response);
    if (over.aborted) return;
    const release = this.hold(holder, permission, onLapse ?? (() => cutTransfer(response)));
    this.requests.set(response, release);
    over.addEventListener('abort', release);
  }

  /**
   * Call it once a removal or demotion is committed, with no user if it concerns all. Turns end first, so that their
   * streams can still tell so. It never fails: the orchestrators' sweep and the poll would find the same.
   */
  async enforce(workspaceId: string, userId?: string): Promise<void> {
    await this.lapsedWork.end(userId).catch((error: unknown) => {
      logger.warn({ cause: messageOf(error) }, "could not end a former member's work; the sweep will");
    });
    await this.signals.publish(CHANNEL, workspaceId);
  }

  onModuleDestroy(): void {
    this.stopPolling();
  }

  private async check(holds: Hold[]): Promise<void> {
    if (holds.length === 0) return;
    const ids = [holds.map(({ workspace_id }) => workspace_id), holds.map(({ user_id }) => user_id)];
    const members = await this.database.all(ROLES, ids);
    for (const [index, hold] of holds.entries()) {
      const refusal = refusalOf(members[index]?.role ?? null, hold.permission);
      if (refusal && this.holds.has(hold)) hold.onLapse(refusal);
    }
  }
}
