import { expect, it, onTestFinished } from 'vitest';
import { inOrder } from '../../support/scripted-model.js';
import { createStorage } from '../../support/storage.js';
import { createTeam, model } from './rig.js';

const PASSWORD = 'p@ss/w:rd';

async function createShop() {
  const storage = await createStorage();
  onTestFinished(() => storage.drop());
  const { host, pathname } = new URL(storage.env.DATABASE_URL);
  const reader = `${pathname.slice(1)}_reader`;
  await storage.sql(`
    CREATE TABLE customers (id int PRIMARY KEY, email text);
    CREATE TABLE orders (id int PRIMARY KEY, buyer int, status text);
    CREATE TABLE salaries (amount int);
    INSERT INTO orders VALUES (1, 1, 'CANCELLED'), (2, 1, 'PAID');
    CREATE ROLE ${reader} LOGIN PASSWORD '${PASSWORD}';
    GRANT SELECT ON ALL TABLES IN SCHEMA public TO ${reader}`);
  return { url: `postgres://${reader}@${host}${pathname}`, superuserUrl: storage.superuserUrl };
}

it('a database is tested, connected and described, and an answer shows what it was told', async () => {
  const [shop, { owner, member, open }] = await Promise.all([createShop(), createTeam('viewer')]);
  const tab = await open(owner);
  const dialog = tab.page.getByRole('dialog');
  await tab.link('Data sources').click();
  await tab.button('Connect a database').click();
  await dialog.getByLabel('Name', { exact: true }).fill('shop');
  await dialog.getByLabel('Address').fill(shop.superuserUrl);
  await tab.button('Test the connection').click();
  await tab.see(/CREATE (ROLE|USER)/, dialog.locator('pre'));
  await dialog.getByLabel('Address').fill(shop.url);
  await dialog.getByLabel('Password').fill(PASSWORD);
  await tab.button('Test the connection').click();
  await tab.see('This user can read 3 tables.');
  await tab.button('Chosen').click();
  await tab.button('Choose these').click();
  await dialog.getByLabel('public.salaries').uncheck();
  expect(await tab.violations()).toEqual([]);
  await tab.button('Connect').click();
  await tab.see('2 tables');

  await tab.link(/^public\.orders/).click();
  await tab.button('Add a join').click();
  await dialog.getByLabel('Other table').selectOption('public.customers');
  await dialog.getByLabel('Column here').selectOption('buyer');
  await tab.button('Save').click();
  await tab.link('public.customers').click();
  await tab.page.getByRole('heading', { name: 'public.customers' }).waitFor();
  await tab.see('public.orders(buyer) → public.customers(id)');
  await tab.button('Edit').click();
  await dialog.getByLabel('Description of id').fill('<i>The number</i>');
  await dialog.getByLabel('Hide email').check();
  await tab.button('Save').click();
  await tab.see('Hidden', tab.page.locator('.source-columns li', { hasText: 'email' }));

  await tab.link('Terms').click();
  await tab.button('New term').click();
  await dialog.getByLabel('Term', { exact: true }).fill('lost order');
  await dialog.getByLabel('Definition').fill('One of orders that was cancelled.');
  await dialog.getByLabel('Synonyms').fill('dud，流失订单');
  await tab.button('Create').click();
  await tab.see('Also: dud, 流失订单');
  tab.forgive(/422/);

  const sql = "SELECT count(*) FROM orders WHERE status = 'cancelled'";
  model.script = inOrder({ calls: [{ name: 'execute_sql', arguments: { sql } }] }, 'None.');
  const viewer = await open(member);
  await viewer.send('Any dud?');
  await viewer.turn();
  await viewer.see('shop', viewer.card('execute_sql').locator('.call-source'));
  await viewer.see(/CANCELLED/, viewer.card('execute_sql').locator('.notice'));
  await viewer.page.getByText('The model was told of 2 tables and 1 term').click();
  await viewer.see('One of orders that was cancelled.');
  expect(await viewer.violations()).toEqual([]);
  await viewer.link('shop · public.customers').click();
  await viewer.see('<i>The number</i>');
  expect(await viewer.page.locator('main').textContent()).not.toContain('email');
  expect(await viewer.page.locator('main button:visible').count()).toBe(0);
});
