import type { Command } from 'commander';
import type { AgentFieldOptions, AgentOptions } from '../commands/agent.js';
import { collect, parseList } from './parsers.js';
import { withJson, withWorkspace } from './shared-options.js';

const agentCommands = (): Promise<typeof import('../commands/agent.js')> => import('../commands/agent.js');

export function agentGroup(program: Command): void {
  const agents = program.command('agent').description('keep instructions, a model and tools under a name');
  const agentCommand = (name: string, description: string): Command =>
    withJson(withWorkspace(agents.command(name)), description);

  withAgentFields(agentCommand('add', 'add an agent; a list that is left out means all')).action(
    async (name: string, options: AgentFieldOptions) => (await agentCommands()).add(name, options),
  );

  withAgentFields(agentCommand('update', 'change what is given, and keep the rest')).action(
    async (name: string, options: AgentFieldOptions) => (await agentCommands()).update(name, options),
  );

  agentCommand('list', "list the workspace's agents").action(async (options: AgentOptions) =>
    (await agentCommands()).list(options),
  );

  agentCommand('remove', 'remove an agent')
    .argument('<name>')
    .action(async (name: string, options: AgentOptions) => (await agentCommands()).remove(name, options));
}

function withAgentFields(command: Command): Command {
  return command
    .argument('<name>')
    .option('--instructions <text>', 'for the model')
    .option('-m, --model <name>', 'one of the configured models')
    .option('--tools <names>', 'only these, separated by commas', parseList)
    .option('--libraries <names>', 'only these, separated by commas', parseList)
    .option('--sources <names>', 'only these, separated by commas', parseList)
    .option('--starter <question>', 'to offer in a new chat; may be repeated', collect);
}
