import { Injectable } from '@nestjs/common';
import { type Actor, type Permission, refusalOf } from '@toolyard/access';
import { Role } from '@toolyard/contracts';
import { notFound } from '@toolyard/platform';
import { Database, requireId, type Statement, statement } from '@toolyard/store';
import { z } from 'zod';
import type { Caller } from './authenticator.js';

const Membership = z.object({ workspace_id: z.string(), role: Role });
type Membership = z.infer<typeof Membership>;

const Found = Membership.extend({ by_claim: z.boolean() });

/** A kind of thing that is addressed by its id, and belongs to a workspace. */
export interface Resource {
  noun: string;
  membership: Statement<z.infer<typeof Found>>;
}

/** `sql` gives the `workspace_id` of the id `$1`. For what is private, it also tests the caller's id, `$2`. */
export function resource(noun: string, sql: string): Resource {
  const text = `SELECT workspace_id, role, claimed_at IS NOT NULL AS by_claim
    FROM (${sql}) found JOIN members USING (workspace_id) WHERE members.user_id = $2`;
  return { noun, membership: statement(text, Found) };
}

export const WORKSPACE = resource('workspace', 'SELECT $1::uuid AS workspace_id');
export const CONVERSATION = resource(
  'conversation',
  'SELECT workspace_id FROM conversations WHERE id = $1 AND user_id = $2',
);
export const TURN = resource('turn', 'SELECT workspace_id FROM turns WHERE id = $1 AND user_id = $2');

/** Where a request acts: in the workspace of this thing. With no id, in the caller's default one. */
export type Place = readonly [kind: Resource, id: string | null | undefined];

/** The one check of who may do what, and where. Nothing is cached, so a change of role holds from the next request on. */
@Injectable()
export class Access {
  constructor(private readonly database: Database) {}

  /** A non-member learns nothing: they get the 404 of a thing that doesn't exist. */
  async require(caller: Caller, permission: Permission, place: Place): Promise<Actor> {
    const { workspace_id, role } = await this.membership(caller, place);
    const refusal = refusalOf(role, permission);
    if (refusal) throw refusal;
    return {
      user_id: caller.id,
      external_id: caller.externalId,
      workspace_id,
      role,
      attributes: caller.attributes,
    };
  }

  /** A conversation stays in the workspace where it began, whichever one the request's header names. */
  async inConversation(caller: Caller, byHeader: Actor, id: string | null | undefined): Promise<Actor> {
    return id == null ? byHeader : this.require(caller, 'ask', [CONVERSATION, id]);
  }

  private async membership({ id: userId, confinedTo }: Caller, [kind, id]: Place): Promise<Membership> {
    if (id == null) return confinedTo ?? { workspace_id: userId, role: 'owner' };
    const found = await this.database.first(kind.membership, [requireId(id, kind.noun), userId]);
    // Only a token that names it opens a workspace of JWTs. We never hear that its issuer has removed someone.
    if (!found || (confinedTo ? confinedTo.workspace_id !== found.workspace_id : found.by_claim))
      throw notFound(kind.noun);
    return confinedTo ?? found;
  }
}
