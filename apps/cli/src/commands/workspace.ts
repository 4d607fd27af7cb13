import { type Member, type Role, Toolyard } from '@toolyard/client';
import { connect, type ConnectOptions } from '../remote/connect.js';
import { findNamed } from '../remote/find-named.js';
import { allPages, findWorkspace } from '../remote/workspace.js';
import { printable, printableJson, stderr, stdout } from '../terminal/output.js';
import { tableLines } from '../terminal/table.js';
import { UsageError } from '../usage-error.js';

export interface WorkspaceOptions extends ConnectOptions {
  json?: boolean;
}

export interface InviteOptions extends WorkspaceOptions {
  role: Role;
  uses?: number;
  hours?: number;
}

export interface JoinOptions extends WorkspaceOptions {
  name?: string;
}

export interface DeleteOptions extends WorkspaceOptions {
  yes?: boolean;
}

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

function printList<Item>(items: Item[], fields: (keyof Item & string)[], { json }: WorkspaceOptions): void {
  if (json) return stdout.line(printableJson(items));
  const rows = items.map((item) => fields.map((field) => item[field]));
  for (const line of tableLines(fields, rows)) stdout.line(line);
}

function report(result: object, sentence: string, { json }: WorkspaceOptions): void {
  stdout.line(json ? printableJson(result) : printable(sentence));
}

async function findMember(toolyard: Toolyard, workspaceId: string, wanted: string): Promise<Member> {
  const all = await allPages((page) => toolyard.workspaces.members(workspaceId, page));
  const named = all.map((member) => ({ id: member.user_id, name: member.name, member }));
  return findNamed('member', named, wanted).member;
}

export async function list(options: WorkspaceOptions): Promise<void> {
  const toolyard = await connect(options, 'account');
  printList(await allPages((page) => toolyard.workspaces.list(page)), ['name', 'role', 'id'], options);
}

export async function create(name: string, options: WorkspaceOptions): Promise<void> {
  const toolyard = await connect(options, 'account');
  const workspace = await toolyard.workspaces.create({ name });
  if (options.json) return stdout.line(printableJson(workspace));
  stderr.line(printable(`Created ${workspace.name}. Pass its name or this id as --workspace:`));
  stdout.line(printable(workspace.id));
}

export async function members(wanted: string, options: WorkspaceOptions): Promise<void> {
  const toolyard = await connect(options, 'account');
  const { id } = await findWorkspace(toolyard, wanted);
  const all = await allPages((page) => toolyard.workspaces.members(id, page));
  printList(all, ['name', 'role', 'user_id'], options);
}

export async function setRole(
  wanted: string,
  who: string,
  role: Role,
  options: WorkspaceOptions,
): Promise<void> {
  const toolyard = await connect(options, 'account');
  const { id, name } = await findWorkspace(toolyard, wanted);
  const { user_id } = await findMember(toolyard, id, who);
  const member = await toolyard.workspaces.setMember(id, user_id, role);
  report(member, `${member.name} is in ${name} as ${role}.`, options);
}

export async function remove(wanted: string, who: string, options: WorkspaceOptions): Promise<void> {
  const toolyard = await connect(options, 'account');
  const { id, name } = await findWorkspace(toolyard, wanted);
  const member = await findMember(toolyard, id, who);
  await toolyard.workspaces.removeMember(id, member.user_id);
  report(member, `Removed ${member.name} from ${name}.`, options);
}

export async function leave(wanted: string, options: WorkspaceOptions): Promise<void> {
  const toolyard = await connect(options, 'account');
  const workspace = await findWorkspace(toolyard, wanted);
  await toolyard.workspaces.removeMember(workspace.id, (await toolyard.me()).id);
  report(workspace, `You have left ${workspace.name}.`, options);
}

export async function deleteWorkspace(wanted: string, options: DeleteOptions): Promise<void> {
  const toolyard = await connect(options, 'account');
  const workspace = await findWorkspace(toolyard, wanted);
  if (!options.yes) {
    throw new UsageError(
      `This deletes ${workspace.name} for good, with its tables, libraries and every member's conversations. Add --yes to do so.`,
    );
  }
  await toolyard.workspaces.delete(workspace.id);
  report(workspace, `Deleted ${workspace.name}.`, options);
}

export async function invite(wanted: string, options: InviteOptions): Promise<void> {
  const toolyard = await connect(options, 'account');
  const { id, name } = await findWorkspace(toolyard, wanted);
  const { role, uses: max_uses, hours: expires_in_hours } = options;
  const invitation = await toolyard.invitations.create(id, { role, max_uses, expires_in_hours });
  if (options.json) return stdout.line(printableJson(invitation));

  const who = invitation.max_uses === 1 ? 'one person' : `${invitation.max_uses} people`;
  stderr.line(printable(`This link lets ${who} join ${name} as ${role}, until ${invitation.expires_at}:`));
  stdout.line(printable(invitation.link));
  if (!invitation.sign_up)
    stderr.line('They need an account, which the operator makes with `toolyard user add`.');
  if (LOOPBACK.test(new URL(invitation.link).hostname))
    stderr.line('Its address works on this machine alone. To let others in, set HOST and PUBLIC_URL.');
}

/** A key never goes to the address in a link, which someone else has written. */
export async function join(linkOrCode: string, options: JoinOptions): Promise<void> {
  const link = URL.canParse(linkOrCode) ? new URL(linkOrCode) : undefined;
  const code = link ? new URLSearchParams(link.hash.slice(1)).get('invite') : linkOrCode;
  if (!code) throw new UsageError('This is no invitation link. One ends in #invite=CODE.');
  if (options.name !== undefined) return signUp(options.url ?? link, code, options.name, options);

  const toolyard = await connect(options, 'account').catch((error: unknown) => {
    stderr.line('If you have no account yet, add --name with your name.');
    throw error;
  });
  const workspace = await toolyard.invitations.accept(code);
  report(workspace, `You are in ${workspace.name}, as ${workspace.role}.`, options);
}

async function signUp(
  url: string | URL | undefined,
  code: string,
  name: string,
  { json }: JoinOptions,
): Promise<void> {
  if (!url || !/^https?:\/\//.test(String(url))) throw new UsageError('Give the whole link, or --url.');
  const joined = await new Toolyard({ url, token: '' }).invitations.signUp(code, name);
  if (json) return stdout.line(printableJson(joined));
  const { workspace, user } = joined;
  stderr.line(
    printable(
      `You are in ${workspace.name}, as ${workspace.role}. Your key, for TOOLYARD_KEY, is shown only once:`,
    ),
  );
  stdout.line(printable(user.api_key));
}
