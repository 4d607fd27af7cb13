import type { Role } from '@toolyard/client';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { version } from '../../../package.json';
import type { AgentFieldOptions, AgentOptions } from './commands/agent.js';
import type { AskOptions } from './commands/ask.js';
import type { DeleteLibraryOptions, LibraryOptions } from './commands/library.js';
import type { EvalOptions } from './commands/eval.js';
import type { AddSourceOptions, SourceOptions } from './commands/source.js';
import type { SyncOptions } from './commands/sync.js';
import type { UploadOptions } from './commands/upload.js';
import type { AddUserOptions } from './commands/user.js';
import type { DeleteOptions, InviteOptions, JoinOptions, WorkspaceOptions } from './commands/workspace.js';
import type { ConnectOptions } from './remote/connect.js';
import { ROLE_NAMES } from './roles.js';

const MEMBER_ROLES: Role[] = ['viewer', 'editor', 'owner'];

/** Each command's code loads when it runs, so that `--help` waits for none of it. */
export const program = new Command('toolyard')
  .description("A tool-calling assistant over each user's own tables and documents")
  .version(version)
  .showHelpAfterError('(add --help for usage)')
  .exitOverride();

program
  .command('start')
  .description('run the service, on a private PostgreSQL and Redis unless the settings name others')
  .option('--roles <names>', `only these, separated by commas: ${ROLE_NAMES.join(', ')}`, parseRoles)
  .action(async (options: { roles?: string[] }) => (await import('./commands/start.js')).start(options));

withConversation(program.command('upload'))
  .description(
    'import tables (CSV, XLSX, Parquet and others) and add documents (PDF, DOCX, Markdown and others)',
  )
  .argument('<files...>')
  .addOption(new Option('--as <kind>', 'in place of going by the extension').choices(['table', 'document']))
  .option('--encoding <name>', 'of text that is not UTF-8, such as gb18030')
  .addOption(
    new Option('-l, --library <name>', 'put the documents in this library, which is created if need be')
      .argParser(parseName)
      .conflicts(['conversation', 'new']),
  )
  .optionsGroup('For tables:')
  .option('--name <name>', "in place of the file's name")
  .option('--description <text>', 'tells the model what the table holds')
  .option('--read-only', 'let no turn change it')
  .option('--dry-run', 'show what would be stored, and store nothing')
  .option('--types <types>', 'such as zip=text,amount=numeric, or the same as JSON')
  .option('--header-rows <rows>', 'such as 3 or 3-4, counted from 1, or none')
  .option('--separator <character>', 'between the cells of a text file; tab for a tab')
  .option('--decimal-mark <mark>', 'how to read 1.250: . or ,')
  .option('--keep-totals', 'import total and subtotal rows as data')
  .addOption(new Option('--date-order <order>', 'how to read 01/02/2025').choices(['dmy', 'mdy']))
  .addOption(
    new Option('--if-exists <action>', 'when the name is taken; replace is for documents too').choices([
      'error',
      'replace',
      'append',
      'rename',
    ]),
  )
  .action(async (files: string[], options: UploadOptions) =>
    (await import('./commands/upload.js')).upload(files, options),
  );

withWorkspace(program.command('sync'))
  .description("mirror a folder's documents in a library, and send only what has changed")
  .argument('<folder>')
  .requiredOption('-l, --library <name>', 'its name or id; it is created if need be', parseName)
  .option('--delete', 'also delete the documents that the folder lacks')
  .option('--force', 'with --delete: even if the folder lacks most of the library')
  .option('--dry-run', 'show what would change, and change nothing')
  .option('--retry-failed', 'send again the files that could not be read, though they are unchanged')
  .option('--encoding <name>', 'of text that is not UTF-8, such as gb18030')
  .action(async (folder: string, options: SyncOptions) =>
    (await import('./commands/sync.js')).sync(folder, options),
  );

withTurns(program.command('ask'))
  .description('ask one question, and show the tool calls and the answer')
  .argument('[question...]', 'read from standard input if absent')
  .option('--json', 'print the finished turn as one line of JSON')
  .action(async (words: string[], options: AskOptions) =>
    (await import('./commands/ask.js')).ask(words, options),
  );

withTurns(program.command('chat'))
  .description('hold a conversation')
  .action(async (options: AskOptions) => (await import('./commands/chat.js')).chat(options));

withWorkspace(program.command('eval'))
  .description('ask all verified questions, and fail if too few get the verified result')
  .option('-a, --agent <name>', "one of the workspace's agents")
  .option('-m, --model <name>', 'one of the configured models')
  .addOption(
    new Option('--threshold <share>', 'how many must pass, as 0.9 or 90%')
      .argParser(parseShare)
      .default(1, 'all'),
  )
  .option('--json', 'print the finished evaluation as one line of JSON')
  .action(async (options: EvalOptions) => (await import('./commands/eval.js')).evaluate(options));

withGateway(program.command('link'), 'TOOLYARD_KEY')
  .description('print a link that signs you in to the console, once')
  .action(async (options: ConnectOptions) => (await import('./commands/link.js')).link(options));

const sources = program.command('source').description('connect a PostgreSQL, MySQL or MariaDB database');
const sourceCommands = (): Promise<typeof import('./commands/source.js')> => import('./commands/source.js');

sourceCommand('add', 'connect a database, read-only')
  .usage('[options] [name] [url]')
  .argument(
    '[words...]',
    'its name, and postgres://USER:PASSWORD@HOST/DATABASE or mysql://…, which is read from standard input if absent',
  )
  .option('--name <name>', "(default: the database's)")
  .option('--description <text>', 'tells the model what it holds')
  .option('--schemas <names>', 'only these, separated by commas', parseList)
  .option('--tables <names>', 'only these, separated by commas', parseList)
  .option('--session-setting <setting=attribute>', "hands a JWT's attribute to row security", parseList)
  .option('--ca-file <path>', "the authority behind the server's certificate, as PEM")
  .action(async (words: string[], options: AddSourceOptions) => (await sourceCommands()).add(words, options));

sourceCommand('list', 'list the connected databases').action(async (options: SourceOptions) =>
  (await sourceCommands()).list(options),
);

sourceCommand('refresh', "read a database's catalogue again")
  .argument('<name>')
  .action(async (name: string, options: SourceOptions) => (await sourceCommands()).refresh(name, options));

sourceCommand('remove', 'disconnect a database, and forget its descriptions and hidden columns')
  .argument('<name>')
  .action(async (name: string, options: SourceOptions) => (await sourceCommands()).remove(name, options));

const workspaces = program.command('workspace').description('share tables and documents with a team');
const workspaceCommands = (): Promise<typeof import('./commands/workspace.js')> =>
  import('./commands/workspace.js');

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
  .action(async (name: string, options: InviteOptions) => (await workspaceCommands()).invite(name, options));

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

const libraries = program
  .command('library')
  .description('list and delete what sync and upload put in libraries');
const libraryCommands = (): Promise<typeof import('./commands/library.js')> =>
  import('./commands/library.js');

libraryCommand('list', "list the workspace's libraries").action(async (options: LibraryOptions) =>
  (await libraryCommands()).list(options),
);

libraryCommand('show', "list a library's documents")
  .argument('<library>', 'its name or id')
  .action(async (name: string, options: LibraryOptions) => (await libraryCommands()).show(name, options));

libraryCommand('remove', 'delete documents from a library')
  .argument('<library>', 'its name or id')
  .argument('<documents...>', 'their names, as show lists them')
  .action(async (name: string, documents: string[], options: LibraryOptions) =>
    (await libraryCommands()).remove(name, documents, options),
  );

libraryCommand('delete', 'delete a library with its documents')
  .argument('<library>', 'its name or id')
  .option('-y, --yes', 'confirm it')
  .action(async (name: string, options: DeleteLibraryOptions) =>
    (await libraryCommands()).deleteLibrary(name, options),
  );

const agents = program.command('agent').description('keep instructions, a model and tools under a name');
const agentCommands = (): Promise<typeof import('./commands/agent.js')> => import('./commands/agent.js');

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

withGateway(program.command('user').description('manage users').command('add'), 'ADMIN_KEY')
  .description('add a user and print their API key')
  .argument('<name>')
  .option('--points <number>', 'their balance for paid tools', parseWhole)
  .option('--invites-newcomers', 'let their invitations make accounts')
  .option('--json', 'print the user as one line of JSON')
  .action(async (name: string, options: AddUserOptions) =>
    (await import('./commands/user.js')).addUser(name, options),
  );

program
  .command('doctor')
  .description('check the settings, PostgreSQL, Redis, and each model with a real tool call')
  .action(async () => (await import('./commands/doctor.js')).doctor());

program
  .command('migrate')
  .description("bring the database's schema up to date, as every start also does")
  .action(async () => (await import('./commands/migrate.js')).migrate());

program
  .command('rotate-secret')
  .description("make SECRET_KEY the database's key; with the private servers, generate a new one")
  .action(async () => (await import('./commands/rotate-secret.js')).rotateSecret());

function withGateway(command: Command, keyVariable: string): Command {
  return command
    .option('--url <url>', 'the gateway (default: TOOLYARD_URL, or the one on this machine)')
    .option('--key <key>', `(default: ${keyVariable}, or the one that \`start\` generated)`);
}

function workspaceCommand(name: string, description: string): Command {
  return withGateway(workspaces.command(name), 'TOOLYARD_KEY')
    .description(description)
    .option('--json', 'print the result as one line of JSON');
}

function sourceCommand(name: string, description: string): Command {
  return withWorkspace(sources.command(name))
    .description(description)
    .option('--json', 'print the result as one line of JSON');
}

function libraryCommand(name: string, description: string): Command {
  return withWorkspace(libraries.command(name))
    .description(description)
    .option('--json', 'print the result as one line of JSON');
}

function agentCommand(name: string, description: string): Command {
  return withWorkspace(agents.command(name))
    .description(description)
    .option('--json', 'print the result as one line of JSON');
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

function withWorkspace(command: Command): Command {
  return withGateway(command, 'TOOLYARD_KEY').option(
    '-w, --workspace <name>',
    'its name or id (default: TOOLYARD_WORKSPACE, or your personal one)',
  );
}

function withConversation(command: Command): Command {
  return withWorkspace(command)
    .option('-c, --conversation <id>', '(default: the one that last got documents, or a new one)')
    .addOption(new Option('--new', 'use a new conversation').conflicts('conversation'));
}

function withTurns(command: Command): Command {
  return withConversation(command)
    .option('-a, --agent <name>', "one of the workspace's agents")
    .option('--instructions <text>', "for the model, after the agent's")
    .option('-m, --model <name>', 'one of the configured models')
    .option('--no-tools', 'let the model answer without tools')
    .option('-y, --yes', 'approve writes without asking');
}

function parseRoles(list: string, earlier: string[] = []): string[] {
  const names = list.split(',').map((name) => name.trim());
  if (names.every((name) => ROLE_NAMES.includes(name))) return [...earlier, ...names];
  throw new InvalidArgumentError(`Choose from ${ROLE_NAMES.join(', ')}.`);
}

function parseList(list: string, earlier: string[] = []): string[] {
  return [...earlier, ...list.split(',').flatMap((item) => item.trim() || [])];
}

function parseName(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError('Expected a name.');
}

function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function parseWhole(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected a whole number.');
}

/** A number above 1 can only be a percentage. */
function parseShare(text: string): number {
  const [, digits, mark] = /^(\d*\.?\d+)\s*(%)?$/.exec(text.trim()) ?? [];
  const number = Number(digits);
  if (number <= 100) return mark || number > 1 ? number / 100 : number;
  throw new InvalidArgumentError('Expected a share, such as 0.9 or 90%.');
}
