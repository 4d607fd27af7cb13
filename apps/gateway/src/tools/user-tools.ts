import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolyard/access';
import { Toolbox } from '@toolyard/catalog';
import type { Tool } from '@toolyard/contracts';
import { notFound } from '@toolyard/platform';
import { Database, statement } from '@toolyard/store';
import { Invocations } from '@toolyard/turns';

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
    private readonly invocations: Invocations,
  ) {}

  async list(actor: Actor): Promise<Tool[]> {
    const grant = await this.invocations.grantFor(actor);
    return this.toolbox.all().map((tool) => this.toolbox.describe(tool, grant));
  }

  async setEnabled(actor: Actor, name: string, enabled: boolean): Promise<Tool> {
    const tool = this.toolbox.find(name);
    if (!tool) throw notFound('tool');
    await this.database.all(SWITCH, [actor.user_id, name, enabled]);
    return this.toolbox.describe(tool, await this.invocations.grantFor(actor));
  }
}
