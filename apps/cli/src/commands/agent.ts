import type { Agent, AgentPatch, Toolyard } from '@toolyard/client';
import { connect, type ConnectOptions } from '../remote/connect.js';
import { findNamed } from '../remote/find-named.js';
import { allPages } from '../remote/workspace.js';
import { printable, printableJson, stdout } from '../terminal/output.js';
import { tableLines } from '../terminal/table.js';

export interface AgentOptions extends ConnectOptions {
  json?: boolean;
}

export interface AgentFieldOptions extends AgentOptions {
  instructions?: string;
  model?: string;
  tools?: string[];
  libraries?: string[];
  sources?: string[];
  starter?: string[];
}

export async function add(name: string, options: AgentFieldOptions): Promise<void> {
  const toolyard = await connect(options, 'user');
  report('Added', await toolyard.agents.create({ ...(await fieldsOf(toolyard, options)), name }), options);
}

export async function update(name: string, options: AgentFieldOptions): Promise<void> {
  const toolyard = await connect(options, 'user');
  const { id } = findNamed('agent', await allAgents(toolyard), name);
  report('Updated', await toolyard.agents.update(id, await fieldsOf(toolyard, options)), options);
}

export async function list(options: AgentOptions): Promise<void> {
  const agents = await allAgents(await connect(options, 'user'));
  if (options.json) return stdout.line(printableJson(agents));
  const rows = agents.map(({ name, model, tools }) => [
    name,
    model ?? 'default',
    tools ? tools.join(', ') || 'none' : 'all',
  ]);
  for (const line of tableLines(['name', 'model', 'tools'], rows)) stdout.line(line);
}

export async function remove(name: string, options: AgentOptions): Promise<void> {
  const toolyard = await connect(options, 'user');
  const agent = findNamed('agent', await allAgents(toolyard), name);
  await toolyard.agents.delete(agent.id);
  report('Removed', agent, options);
}

function allAgents(toolyard: Toolyard): Promise<Agent[]> {
  return allPages((page) => toolyard.agents.list(page));
}

async function fieldsOf(toolyard: Toolyard, options: AgentFieldOptions): Promise<AgentPatch> {
  const { instructions, model, tools, starter: starters } = options;
  const libraries = options.libraries ? await allPages((page) => toolyard.libraries.list(page)) : [];
  const sources = options.sources ? await allPages((page) => toolyard.sources.list(page)) : [];
  return {
    instructions,
    model,
    tools,
    starters,
    library_ids: options.libraries?.map((name) => findNamed('library', libraries, name).id),
    source_ids: options.sources?.map((name) => findNamed('source', sources, name).id),
  };
}

function report(done: string, agent: Agent, { json }: AgentOptions): void {
  stdout.line(json ? printableJson(agent) : printable(`${done} the agent ${agent.name}.`));
}
