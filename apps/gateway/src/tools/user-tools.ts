import { Injectable } from '@nestjs/common';
import type { Actor, TurnPlan } from '@toolyard/access';
import { Toolbox } from '@toolyard/catalog';
import type { Tool } from '@toolyard/contracts';
import { notFound } from '@toolyard/platform';
import { Database, statement } from '@toolyard/store';
import { Planner } from '@toolyard/turns';

const SWITCH = statement(
  `UPDATE users SET disabled_tools = array_remove(disabled_tools, $2) || CASE WHEN $3 THEN '{}' ELSE ARRAY[$2] END
   WHERE id = $1`,
);

/** The tools as one member sees them. */
@Injectable()
export class UserTools {
  constructor(
    private readonly database: Database,
    private readonly toolbox: Toolbox,
    private readonly planner: Planner,
  ) {}

  async list(actor: Actor): Promise<Tool[]> {
    const grant = await this.planner.grant(await this.planner.plan(actor));
    return this.toolbox.listed(grant).map((tool) => this.toolbox.describe(tool, grant));
  }

  /** Those that a call under the plan can use, and the `called` one if its call is to end as `forbidden`. */
  async offered(plan: TurnPlan, called?: string): Promise<Tool[]> {
    const grant = await this.planner.grant(plan);
    const forbidden = this.toolbox.outOfReach(grant).filter(({ name }) => name === called);
    return [...this.toolbox.offered(grant), ...forbidden].map((tool) => this.toolbox.describe(tool, grant));
  }

  async setEnabled(actor: Actor, name: string, enabled: boolean): Promise<Tool> {
    const tool = (await this.list(actor)).find((each) => each.name === name);
    if (!tool) throw notFound('tool');
    await this.database.all(SWITCH, [actor.user_id, name, enabled]);
    return { ...tool, enabled };
  }
}
