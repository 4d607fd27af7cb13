import { expect, it } from 'vitest';
import { bodyOf } from '../../support/caller.js';
import { type ConsoleTab, PHONE } from '../../support/console-tab.js';
import type { Script } from '../../support/scripted-model.js';
import { createTeam, model, SOON, suite } from './rig.js';

const SALES = 'region,amount,status\nNorth,1200,paid\nSouth,340,paid\nSouth,500,void\n';
const BY_REGION = 'SELECT region, sum(amount) AS total FROM sales GROUP BY 1 ORDER BY 1';
const ALL = 'SELECT sum(amount) AS total FROM sales';
const PAID = `${ALL} WHERE status = 'paid'`;

const answering =
  (sql: string, answer: string): Script =>
  ({ round }) =>
    round === 1 ? { calls: [{ name: 'execute_sql', arguments: { sql } }] } : answer;

const dialogOf = (tab: ConsoleTab) => tab.page.getByRole('dialog').last();

async function createSalesTeam() {
  const team = await createTeam('viewer');
  const editor = team.owner.in(team.id);
  await editor.importTable('sales.csv', SALES);
  return { ...team, editor };
}

it('a figure opens its cell or passage or is marked, and its SQL is edited, run and downloaded whole', async () => {
  const { member, open } = await createSalesTeam();
  const answer = '南区**840**元，共 `2,041`。\n\n| Region | Q1 |\n| - | - |\n| North | 1.2k |';
  model.script = answering(BY_REGION, answer);
  const tab = await open(member);
  const dialog = dialogOf(tab);
  await tab.send('By region?');
  const turn = await tab.turn();
  expect(await turn.locator('button.figure').allTextContents()).toEqual(['840', '1.2k']);
  expect(await turn.locator('.markdown .untraced').allTextContents()).toEqual(['2,041']);
  await tab.see('Not from a result: 2,041.');
  expect(await tab.button('Save as verified').count()).toBe(0);

  model.script = () => 'North had 1,200.';
  await tab.send('North?');
  await tab.button('1,200').click();
  await tab.see('Row 1, column “total”', dialog);
  expect(await dialog.locator('td mark').allTextContents()).toEqual(['1200']);
  expect(await dialog.locator('pre').textContent()).toBe(BY_REGION);
  expect(await tab.violations()).toEqual([]);

  await dialog.getByRole('button', { name: 'Edit and run' }).click();
  await dialog.getByLabel('SQL').fill('SELECT nothing FROM sales');
  await tab.button('Run').click();
  await tab.see('The database reported an error.', dialog);
  await dialog.getByLabel('SQL').fill('SELECT n FROM generate_series(1, 1200) AS n');
  await tab.see('This result is from before your last edit.');
  await tab.page.keyboard.press('Control+Enter');
  await tab.see('1,000 rows · the result was cut here', dialog);
  expect((await tab.download('All rows as CSV')).trimEnd().split('\n')).toHaveLength(1201);
  expect(await tab.download('All rows as XLSX')).toMatch(/^PK/);
  await tab.page.keyboard.press('Escape');
  await tab.see('Where 1,200 comes from', dialog);
  await tab.page.keyboard.press('Escape');

  await tab.upload('Add a document or image', {
    'leave.md': 'Desks are shared. Staff get 25 days of leave.',
  });
  await tab.see(/^1 document$/);
  model.script = ({ round }) =>
    round === 1
      ? { calls: [{ name: 'query_knowledge_graph', arguments: { query: 'leave' } }] }
      : 'Staff get 25 days [1].';
  await tab.send('Leave?');
  await tab.button('25').click();
  await tab.see('Staff get 25 days of leave.', dialog.locator('mark'));
});

it('SQL is verified with a click, shown live to a viewer, and marked once it breaks', async () => {
  const { owner, member, id, editor, open } = await createSalesTeam();
  bodyOf(await editor.post('/api/queries', { question: 'Revenue?', sql: ALL }));
  model.script = answering(BY_REGION, 'Here.');
  const tab = await open(owner);
  await tab.send('By region?');
  await tab.turn();
  await tab.button('Save as verified').click();
  await tab.link('Saved as verified').waitFor();

  model.script = answering(PAID, 'Here.');
  await tab.send('Only paid');
  await tab.turn();
  await tab.button('Save as verified').click();
  await dialogOf(tab).getByLabel('Question').fill('Revenue?');
  await tab.button('Save').click();
  await tab.see('This question is already verified');
  await tab.button('Replace').click();
  await tab.link('Saved as verified').nth(1).waitFor();
  tab.forgive(/409/);

  const asked = model.requests.length;
  const viewer = await suite.open(member, PHONE);
  await viewer.page.goto(`${viewer.url}/?workspace=${id}#/queries`);
  await viewer.see('1540', viewer.page.locator('.big-figures'));
  await viewer.see('South', viewer.page.locator('.plot svg'));
  expect(model.requests).toHaveLength(asked);
  expect(await viewer.button(/^(New|Edit|Delete) /).count()).toBe(0);
  expect(await viewer.smallTargets()).toEqual([]);
  expect(await viewer.violations()).toEqual([]);

  await editor.importTable('sales.csv', 'region,amount\nNorth,7\n', { if_exists: 'replace' });
  await viewer.page.reload();
  const broken = viewer.page.locator('.query-tile', { hasText: 'Revenue?' });
  await viewer.see(/Broken\. The column sales\.status is gone/, broken);
  expect(await broken.locator('.big-figures').count()).toBe(0);
});

it('feedback says what it shares before it is sent, and becomes a corrected query that evaluations compare with', async () => {
  const { owner, member, editor, open } = await createSalesTeam();
  model.script = answering(ALL, 'It is 2,040.');
  const viewer = await open(member);
  await viewer.send('Revenue?');
  await viewer.turn();
  await viewer.button('Bad answer').click();
  await viewer.see(/shares this question, its answer and its SQL with the editors of Team/);
  expect(bodyOf(await editor.get('/api/feedback')).items).toEqual([]);
  await dialogOf(viewer).getByLabel('Comment').fill('<b>Void</b> orders count.');
  await viewer.button('Send').and(dialogOf(viewer).locator('button')).click();
  const pressed = viewer.page.getByRole('button', { name: 'Bad answer', pressed: true });
  await pressed.waitFor();
  await viewer.page.reload();
  await pressed.waitFor();
  expect(await viewer.link('Quality').count()).toBe(0);

  const tab = await open(owner);
  const dialog = dialogOf(tab);
  await tab.link('Quality').click();
  await tab.see('<b>Void</b> orders count.');
  expect(await tab.violations()).toEqual([]);
  await tab.button('Correct the query').click();
  expect(await dialog.getByLabel('SQL').inputValue()).toBe(ALL);
  await dialog.getByLabel('SQL').fill(PAID);
  await tab.button('Save').click();
  await tab.see('Nothing to review');
  await tab.button('Reviewed').click();
  await tab.button('Define a term').click();
  await dialog.getByLabel('Term', { exact: true }).fill('revenue');
  await dialog.getByLabel('Definition').fill('Paid orders only.');
  await tab.button('Create').click();

  const evaluate = async (...accuracies: string[]) => {
    await tab.link('Evaluations').click();
    await tab.button('New evaluation').click();
    await tab.button('Start').click();
    await expect
      .poll(() => tab.page.locator('.run-summary strong').allTextContents(), SOON)
      .toEqual(accuracies);
  };
  await evaluate('0%');
  model.script = (request) =>
    answering(request.system.includes('Paid orders only.') ? PAID : ALL, 'Here.')(request);
  await evaluate('100%', '0%');
  await tab.button('Different 1').click();
  await tab.page.locator('summary', { hasText: 'Revenue?' }).click();
  await tab.see('The result differs from the verified one.');
  expect(await tab.page.locator('.attempts td').allTextContents()).toEqual(['1540', '1540', '2040', '1540']);
  expect(await tab.violations()).toEqual([]);
});
