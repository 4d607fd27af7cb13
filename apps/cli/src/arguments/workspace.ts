import type { Role } from '@toolyard/client';
import { Argument, type Command, Option } from 'commander';
import type { DeleteOptions, InviteOptions, JoinOptions, WorkspaceOptions } from '../commands/workspace.js';
import { parseWhole } from './parsers.js';
import { withGateway, withJson } from './shared-options.js';

const MEMBER_ROLES: Role[] = ['viewer', 'editor', 'owner'];

const workspaceCommands = (): Promise<typeof import('../commands/workspace.js')> =>
  import('../commands/workspace.js');

export function workspaceGroup(program: Command): void {
  const workspaces = program.command('workspace').description('share tables and documents with a team');
  const workspaceCommand = (name: string, description: string): Command =>
    withJson(withGateway(workspaces.command(name), 'TOOLYARD_KEY'), description);

  workspaceCommand('list', 'list your workspaces, and your role in each').action(
    async (options: WorkspaceOptions) => (await workspaceCommands()).list(options),
  );

  workspaceCommand('create', 'create a workspace that you own')
    .argument('<name>')
    .action(async (name: string, options: WorkspaceOptions) =>
      (await workspaceCommands()).create(name, options),
    );

  workspaceCommand('members', "list a workspace's members")
    .argument('<workspace>', 'its name or id')
    .action(async (name: string, options: WorkspaceOptions) =>
      (await workspaceCommands()).members(name, options),
    );

  workspaceCommand('invite', 'print a link by which others join a workspace')
    .argument('<workspace>', 'its name or id')
    .addOption(new Option('--role <role>').choices(MEMBER_ROLES).default('viewer'))
    .option('--uses <number>', 'how many people may join by it (default: 1)', parseWhole)
    .option('--hours <number>', 'how long it works (default: 168)', parseWhole)
    .action(async (name: string, options: InviteOptions) =>
      (await workspaceCommands()).invite(name, options),
    );

  workspaceCommand('join', 'join a workspace by an invitation')
    .argument('<link>')
    .option('--name <name>', 'if you have no account: make one under this name, and print its key')
    .action(async (link: string, options: JoinOptions) => (await workspaceCommands()).join(link, options));

  workspaceCommand('role', "change a member's role")
    .argument('<workspace>', 'its name or id')
    .argument('<member>', 'their name or id')
    .addArgument(new Argument('<role>').choices(MEMBER_ROLES))
    .action(async (name: string, member: string, role: Role, options: WorkspaceOptions) =>
      (await workspaceCommands()).setRole(name, member, role, options),
    );

  workspaceCommand('remove', 'remove a member from a workspace')
    .argument('<workspace>', 'its name or id')
    .argument('<member>', 'their name or id')
    .action(async (name: string, member: string, options: WorkspaceOptions) =>
      (await workspaceCommands()).remove(name, member, options),
    );

  workspaceCommand('leave', 'leave a workspace')
    .argument('<workspace>', 'its name or id')
    .action(async (name: string, options: WorkspaceOptions) =>
      (await workspaceCommands()).leave(name, options),
    );

  workspaceCommand('delete', 'delete a workspace with all that it holds')
    .argument('<workspace>', 'its name or id')
    .option('-y, --yes', 'needed, since it cannot be undone')
    .action(async (name: string, options: DeleteOptions) =>
      (await workspaceCommands()).deleteWorkspace(name, options),
    );
}
