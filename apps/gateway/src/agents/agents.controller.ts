import { Body, Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import { Agent, AgentPatch, NewAgent, type Page, pageOf, PageQuery } from '@toolyard/contracts';
import { resource } from '../access/access.js';
import { type Actor, CurrentActor, FoundId, Requires } from '../access/decorators.js';
import { Operation } from '../http/operation.js';
import { pageOfList } from '../http/paging.js';
import { Agents } from './agents.js';

const AGENT = resource('agent', 'SELECT workspace_id FROM agents WHERE id = $1');

@Controller('api/agents')
export class AgentsController {
  constructor(private readonly agents: Agents) {}

  @Requires('agent.write')
  @Post()
  @Operation({ summary: 'Create an agent', status: 201, returns: Agent })
  create(@CurrentActor() actor: Actor, @Body({ schema: NewAgent }) agent: NewAgent): Promise<Agent> {
    return this.agents.create(actor, agent);
  }

  @Requires('agent.read')
  @Get()
  @Operation({ summary: 'List agents, oldest first', returns: pageOf(Agent) })
  async list(
    @CurrentActor() actor: Actor,
    @Query({ schema: PageQuery }) page: PageQuery,
  ): Promise<Page<Agent>> {
    return pageOfList(await this.agents.all(actor), page);
  }

  @Requires('agent.read', AGENT)
  @Get(':id')
  @Operation({ summary: 'Get an agent', returns: Agent })
  get(@FoundId() id: string): Promise<Agent> {
    return this.agents.get(id);
  }

  @Requires('agent.write', AGENT)
  @Patch(':id')
  @Operation({ summary: 'Change an agent, from its next turn on', returns: Agent })
  update(
    @CurrentActor() actor: Actor,
    @FoundId() id: string,
    @Body({ schema: AgentPatch }) patch: AgentPatch,
  ): Promise<Agent> {
    return this.agents.update(actor, id, patch);
  }

  @Requires('agent.write', AGENT)
  @Delete(':id')
  @Operation({ summary: 'Delete an agent', status: 204 })
  delete(@FoundId() id: string): Promise<void> {
    return this.agents.delete(id);
  }
}
