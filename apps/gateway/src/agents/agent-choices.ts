import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolyard/access';
import { Toolbox } from '@toolyard/catalog';
import type { Agent, AgentPatch } from '@toolyard/contracts';
import { ApiError, Settings } from '@toolyard/platform';
import { Database, statement } from '@toolyard/store';
import { checkModel, Planner } from '@toolyard/turns';
import { z } from 'zod';

const Ids = z.object({ library_ids: z.array(z.string()), source_ids: z.array(z.string()) });
export type Ids = z.infer<typeof Ids>;

const IDS = statement(
  `SELECT ARRAY(SELECT id FROM libraries WHERE workspace_id = $1 AND name IS NOT NULL) AS library_ids,
     ARRAY(SELECT id FROM sources WHERE workspace_id = $1) AS source_ids`,
  Ids,
);

/** What a workspace has for its agents to name. */
@Injectable()
export class AgentChoices {
  constructor(
    private readonly database: Database,
    private readonly planner: Planner,
    private readonly toolbox: Toolbox,
    private readonly settings: Settings,
  ) {}

  ids(workspaceId: string): Promise<Ids> {
    return this.database.one(IDS, [workspaceId]);
  }

  /** A model or tool that the agent has already may stay, since the operator may bring it back. */
  async check(actor: Actor, wanted: AgentPatch, old?: Agent): Promise<void> {
    if (wanted.model && wanted.model !== old?.model) checkModel(wanted.model, this.settings);

    const grant = await this.planner.grant(await this.planner.plan(actor));
    const names = this.toolbox.listed(grant).map(({ name }) => name);
    const tool = wanted.tools?.find((name) => !names.includes(name) && !old?.tools?.includes(name));
    if (tool !== undefined) {
      const message = `tools: there is no tool named ${JSON.stringify(tool)}. GET /api/tools lists them.`;
      throw new ApiError(400, 'invalid_request', message);
    }

    const ids = await this.ids(actor.workspace_id);
    for (const field of Ids.keyof().options) {
      const unknown = wanted[field]?.find((id) => !ids[field].includes(id.toLowerCase()));
      if (unknown !== undefined)
        throw new ApiError(404, 'not_found', `${field}: this workspace has none with the id ${unknown}.`);
    }
  }
}
