import { type Command, Option } from 'commander';

export function withGateway(command: Command, keyVariable: string): Command {
  return command
    .option('--url <url>', 'the gateway (default: TOOLYARD_URL, or the one on this machine)')
    .option('--key <key>', `(default: ${keyVariable}, or the one that \`start\` generated)`);
}

export function withWorkspace(command: Command): Command {
  return withGateway(command, 'TOOLYARD_KEY').option(
    '-w, --workspace <name>',
    'its name or id (default: TOOLYARD_WORKSPACE, or your personal one)',
  );
}

export function withConversation(command: Command): Command {
  return withWorkspace(command)
    .option('-c, --conversation <id>', '(default: the one that last got documents, or a new one)')
    .addOption(new Option('--new', 'use a new conversation').conflicts('conversation'));
}

export function withTurns(command: Command): Command {
  return withConversation(command)
    .option('-a, --agent <name>', "one of the workspace's agents")
    .option('--instructions <text>', "for the model, after the agent's")
    .option('-m, --model <name>', 'one of the configured models')
    .option('--no-tools', 'let the model answer without tools')
    .option('-y, --yes', 'approve writes without asking');
}

export function withJson(command: Command, description: string): Command {
  return command.description(description).option('--json', 'print the result as one line of JSON');
}
