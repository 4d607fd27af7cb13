import { expect, it } from 'vitest';
import { launch } from '../../cli/command.js';
import { bodyOf, type Caller } from '../../support/caller.js';
import { cluster, createTeamWithSales, model } from './rig.js';

function toolyard({ key }: Pick<Caller, 'key'>, ...args: string[]) {
  return launch(args, { cwd: cluster.folder, env: { TOOLYARD_URL: cluster.url, TOOLYARD_KEY: key } }).ended;
}

it('a team is run from the command line', async () => {
  const team = await createTeamWithSales();
  const { owner } = team;
  const guest = await cluster.createUser({ name: '李 Wei' });
  const library = bodyOf(await owner.post('/api/libraries', { name: 'HR 政策' }));

  const lists = ['--tools', 'execute_sql, inspect_tables', '--libraries', 'hr 政策', '--sources', ''];
  const [invited, added] = await Promise.all([
    toolyard(owner, 'workspace', 'invite', ' finance '),
    toolyard(
      owner,
      'agent',
      'add',
      'Analyst',
      '-w',
      'Finance',
      '--json',
      ...lists,
      '--starter',
      'Totals, by region?',
    ),
  ]);
  expect(JSON.parse(added.stdout)).toMatchObject({
    library_ids: [library.id],
    source_ids: [],
    starters: ['Totals, by region?'],
  });
  const joined = await toolyard(guest, 'workspace', 'join', invited.stdout.trim());
  expect(joined.stdout).toBe('You are in Finance, as viewer.\n');

  model.script = ({ tools }) => tools.toSorted().join();
  const [asked, refused, last, unconfirmed] = await Promise.all([
    toolyard(guest, 'ask', '-w', 'finance', '--agent', 'analyst', 'Hi'),
    toolyard(guest, 'agent', 'remove', 'analyst', '-w', 'finance'),
    toolyard(owner, 'workspace', 'leave', 'Finance'),
    toolyard(owner, 'workspace', 'delete', 'Finance'),
  ]);
  expect(asked.stdout).toBe('execute_sql,inspect_tables\n');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('needs the role editor') });
  expect(last).toMatchObject({ code: 1, stderr: expect.stringContaining('needs an owner') });
  expect(unconfirmed).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });

  await toolyard(owner, 'agent', 'update', 'analyst', '-w', 'finance', '--tools', '');
  expect((await toolyard(guest, 'agent', 'list', '-w', 'finance')).stdout).toMatch(/Analyst +default +none/);

  await toolyard(owner, 'workspace', 'role', 'Finance', '李 wei', 'owner');
  await toolyard(guest, 'workspace', 'remove', 'Finance', 'olga');
  expect(await team.roles(guest)).toEqual({ '李 Wei': 'owner' });
  expect((await toolyard(guest, 'agent', 'remove', 'analyst', '-w', 'finance')).code).toBe(0);
  expect((await toolyard(guest, 'workspace', 'delete', 'Finance', '--yes')).stdout).toBe(
    'Deleted Finance.\n',
  );
});
