import { SignJWT } from 'jose';
import { describe, expect, it } from 'vitest';
import { bodyOf, Caller } from '../../support/caller.js';
import { type ConsoleTab, PHONE } from '../../support/console-tab.js';
import { inOrder } from '../../support/scripted-model.js';
import { createTeam, field, JWT_SECRET, model, sidebar, SOON, suite } from './rig.js';

async function switchTo(tab: ConsoleTab, name: RegExp) {
  await tab.page.getByTitle('Switch the workspace').press('Enter');
  await Promise.all([tab.page.waitForEvent('load'), tab.link(name).press('Enter')]);
  await field(tab).waitFor();
}

describe('workspaces', () => {
  it('keep their chats and drafts apart, outlive a reload, and take a newcomer by a link', async () => {
    const ann = await suite.cluster.createUser({ name: 'Ann' });
    await ann.ask('Mine');
    const tab = await suite.open(ann);
    await field(tab).fill('my draft');
    await tab.page.getByTitle('Switch the workspace').click();
    await tab.button('New workspace').click();
    await tab.page.getByLabel('Name', { exact: true }).fill('<b>Sales</b>');
    await tab.page.keyboard.press('Enter');
    await tab.see("You are its only owner, so you can't leave.");
    await tab.button('Invite').click();
    await tab.page.getByRole('radio', { name: /^Editor/ }).check();
    await tab.button('Make the link').click();
    const link = await tab.page.getByRole('textbox', { name: 'Invitation link' }).inputValue();
    expect(await tab.violations()).toEqual([]);
    await tab.button('Done').click();

    await tab.link('New chat').click();
    expect(await field(tab).inputValue()).toBe('');
    await tab.send('Ours');
    await tab.turn();
    const { hash } = new URL(tab.page.url());
    await tab.page.goto(tab.url);
    await expect.poll(() => sidebar(tab), SOON).toEqual(['Ours']);
    await switchTo(tab, /^Personal/);
    await expect.poll(() => sidebar(tab), SOON).toEqual(['Mine']);
    expect(await field(tab).inputValue()).toBe('my draft');
    await tab.page.goto(`${tab.url}/${hash}`);
    await tab.see('<b>Sales</b>', tab.page.locator('.switcher'));
    await tab.see('Answer to Ours');

    const guest = await suite.open(await suite.cluster.createUser({ name: 'Bob' }));
    await guest.page.goto(link);
    await guest.see('Join <b>Sales</b>');
    await guest.button('Join as Bob').click();
    await guest.link('Members').click();
    await guest.see('2 members');
    expect(await sidebar(guest)).toEqual([]);
    await guest.button('Leave the workspace').click();
    await guest.button('Leave').click();
    await guest.see('Personal workspace', guest.page.locator('.switcher'));
    await guest.page.goto(link);
    await guest.see('The link has expired, was used up or was revoked.');
    guest.forgive(/404/);
  });

  it('name who changed a table, and take the controls from a demoted member and the page from a removed one', async () => {
    const { owner, member, id, headers, open } = await createTeam('editor');
    const form = new FormData();
    form.append('file', new Blob(['item,price\nTea,3\n']), 'menu.csv');
    bodyOf(await owner.post('/api/tables', form, headers));
    const sql = 'UPDATE menu SET price = 4';
    model.script = inOrder(
      { calls: [{ name: 'modify_user_data', arguments: { table_name: 'menu', sql } }] },
      'Raised.',
    );
    const tab = await open(member);
    await tab.send('Raise');
    await tab.button('Approve').click();
    await tab.turn();
    await tab.link('Tables').click();
    await tab.link(/^menu/).click();
    await tab.see('asked by Bob · approved by Bob');
    await tab.see('uploaded by Ann');

    const path = `/api/workspaces/${id}/members/${member.id}`;
    bodyOf(await owner.request('PUT', path, { role: 'viewer' }));
    await tab.button('Undo').first().click();
    await tab.see('You are now a viewer here');
    const controls = tab.page.locator(
      'main :is(button, input, select):visible:not(.copy, .grid button, .grid-footer button)',
    );
    expect(await controls.allTextContents()).toEqual(['CSV', 'XLSX']);
    expect(await tab.violations()).toEqual([]);

    await tab.link('Raise').click();
    await tab.turn();
    bodyOf(await owner.delete(path));
    await tab.see("You don't have access to this workspace");
    expect(await tab.page.content()).not.toMatch(/Raise|menu\b.*price/);
    await tab.link('Open Personal workspace').click();
    await field(tab).waitFor();
    tab.forgive(/40[34]/);
  });

  it('are not offered to a token that names its own', async () => {
    const claims = { sub: 'carol', org: 'Acme' };
    const token = await new SignJWT(claims)
      .setProtectedHeader({ alg: 'HS256' })
      .setExpirationTime('1h')
      .sign(Buffer.from(JWT_SECRET));
    const tab = await suite.open(new Caller(suite.cluster.url, token), PHONE);
    await tab.send('Hello');
    await tab.see('Answer to Hello');
    await tab.button('Open the menu').click();
    await tab.see('Viewer', tab.page.locator('div.switcher'));
    expect(await tab.smallTargets()).toEqual([]);
    await tab.link('Members').click();
    await tab.see('The application that signs you in decides');
    expect(await tab.page.locator('main .column button').count()).toBe(0);
    expect(tab.page.url()).toBe(`${tab.url}/#/members`);
  });
});

it("an agent answers from a library's latest file, and its citation leads there", async () => {
  const { owner, open } = await createTeam('viewer');
  const tab = await open(owner);
  const dialog = tab.page.getByRole('dialog');
  await tab.link('Libraries').click();
  await tab.button('New library').click();
  await dialog.getByLabel('Name').fill('Policies');
  await tab.button('Create').click();
  await tab.upload('Choose files', { 'leave.md': 'Staff get 20 days of leave.' });
  await tab.see('Ready');
  await tab.upload('Replace leave.md', { 'leave (2).md': 'Staff now get 25 days of leave.' });
  await expect
    .poll(() => tab.page.locator('.documents li').allTextContents(), SOON)
    .toEqual([expect.stringMatching(/^leave\.md31 B.*Ready$/)]);

  await tab.link('Agents').click();
  await tab.button('New agent').click();
  await dialog.getByLabel('Name').fill('HR');
  await dialog.getByLabel('Instructions').fill('Answer as the staff desk.');
  await dialog.getByLabel('Starter questions').fill('How much leave?\n\n');
  for (const [list, choice] of [
    ['Tools', 'Search documents'],
    ['Libraries', 'Policies'],
  ]) {
    await dialog.getByRole('group', { name: list }).getByRole('button', { name: 'Chosen' }).click();
    await dialog.getByLabel(choice!).check();
  }
  expect(await tab.violations()).toEqual([]);
  await tab.button('Create').click();

  const asked: unknown[] = [];
  model.script = ({ system, tools, round }) => {
    asked.push([system.includes('staff desk'), tools]);
    return round === 1
      ? { calls: [{ name: 'query_knowledge_graph', arguments: { query: 'days of leave' } }] }
      : '25 days [1].';
  };
  await tab.link('Chat').click();
  await tab.button('How much leave?').click();
  await tab.see('HR', (await tab.turn()).locator('.answered-by'));
  await tab.page.reload();
  await tab.turn();
  await tab.send('Sure?');
  await (await tab.turn()).getByRole('button', { name: /leave\.md.*Policies · .*20\d\d/ }).click();
  expect(asked).toEqual(Array(4).fill([true, ['query_knowledge_graph']]));
  expect(await tab.download('Download leave.md')).toContain('25 days');
  await tab.link('Open the library Policies').click();
  await tab.page.getByRole('heading', { name: 'Policies' }).waitFor();

  await tab.upload('Replace leave.md', { 'leave.md': Buffer.from('c4eabcd9caaecee5ccec', 'hex') });
  await tab.see('Failed', tab.page.locator('.documents'));
  await tab.link('How much leave?').click();
  await tab.turn();
  await tab.send('And now?');
  await tab.see("May be out of date: a newer version couldn't be read.", await tab.turn());
});
