import { newId } from '@toolyard/store';
import { tenantSchema } from '@toolyard/tables';
import pg from 'pg';
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { alone } from '../support/actor.js';
import { createStorage, type Storage } from '../support/storage.js';
import { ENDLESS, untilEndless } from './sessions.js';
import { openWorker, type Worker } from './worker.js';

let storage: Storage;
let worker: Worker;
let user: string;

const loginsOf = (id: string) => [worker.tenants.login(id, 'read'), worker.tenants.login(id, 'write')];

async function expectWorking(using: Worker) {
  expect(await using.write(user, 'notes', 'UPDATE notes SET n = 2')).toMatchObject({ affected_rows: 1 });
  expect((await using.read(user, 'SELECT n FROM notes')).rows).toEqual([[2]]);
}

async function revokeEverything() {
  const from = `FROM ${loginsOf(user).join(', ')}`;
  await storage.sql(`REVOKE ALL ON ALL TABLES IN SCHEMA ${tenantSchema(user)} ${from}`);
  await storage.sql(`REVOKE ALL ON SCHEMA ${tenantSchema(user)} ${from}`);
  await storage.sql('REVOKE ALL ON SCHEMA tenant_api FROM PUBLIC');
}

beforeAll(async () => {
  storage = await createStorage();
  worker = await openWorker(storage);
});

beforeEach(async () => {
  user = await worker.createUser();
  await worker.load(user, 'notes.csv', 'n,text\n1,a');
});

afterAll(async () => {
  await worker.close();
  await storage.drop();
});

it('provisions from many places at once, as an owner who is no superuser', async () => {
  expect(await storage.sql('SHOW is_superuser')).toEqual([{ is_superuser: 'off' }]);
  const fresh = await worker.createUser();
  await Promise.all([fresh, user, fresh, user, fresh].map((id) => worker.tenants.provision(id)));
  await expectWorking(worker);
});

it('sets new passwords after SECRET_KEY has changed', async () => {
  const rotated = await openWorker(storage, { SECRET_KEY: `new-${storage.env.SECRET_KEY}` });
  onTestFinished(() => rotated.close());
  await expectWorking(rotated);
});

it('makes the logins again after a restore on a server that lacks them', async () => {
  await revokeEverything();
  await storage.sql(`DROP ROLE ${loginsOf(user).join(', ')}`);
  const { id } = (await worker.tables.named(user, 'notes'))!;
  for (const is_writable of [false, true]) await worker.tables.update(alone(user), id, { is_writable });
  await expectWorking(worker);
});

it('grants again after a restore that kept the logins and no privileges', async () => {
  await revokeEverything();
  await expectWorking(worker);
});

it('works in a database that is closed to PUBLIC, and still drops the logins', async () => {
  const database = `DATABASE ${pg.escapeIdentifier(storage.env.REDIS_PREFIX)}`;
  await storage.sql(`REVOKE CONNECT ON ${database} FROM PUBLIC`);
  onTestFinished(async () => {
    await storage.sql(`GRANT CONNECT ON ${database} TO PUBLIC`);
  });
  await expectWorking(worker);
  await worker.database.transaction((transaction) => worker.tenants.drop(transaction, user));
  expect(await storage.sql('SELECT FROM pg_roles WHERE rolname = ANY($1)', [loginsOf(user)])).toEqual([]);
});

it('keeps two installs on one server apart, even with the same key and user id', async () => {
  const second = await createStorage();
  const neighbour = await openWorker(second, { SECRET_KEY: storage.env.SECRET_KEY });
  onTestFinished(() => neighbour.close().then(() => second.drop()));
  await neighbour.createUser(user);
  await neighbour.load(user, 'notes.csv', 'n,text\n7,b');
  await expectWorking(worker);
  expect((await neighbour.read(user, 'SELECT n FROM notes')).rows).toEqual([[7]]);

  const visitor = new pg.Client({
    ...(await worker.tenants.logins.clientConfig(worker.tenants.login(user, 'read'))),
    database: second.env.REDIS_PREFIX,
  });
  await visitor.connect();
  const reading = visitor.query(`SELECT * FROM ${tenantSchema(user)}.notes`).finally(() => visitor.end());
  await expect(reading).rejects.toMatchObject({ code: '42501' });
});

it("keeps a team's tables from other workspaces' logins, and from a viewer who gets past the gateway", async () => {
  const team = await worker.createUser();
  await worker.load(team, 'notes.csv', 'n,text\n1,a');
  for (const login of loginsOf(user)) {
    const visitor = new pg.Client(await worker.tenants.logins.clientConfig(login));
    await visitor.connect();
    const reading = visitor.query(`TABLE ${tenantSchema(team)}.notes`).finally(() => visitor.end());
    await expect(reading).rejects.toMatchObject({ code: '42501' });
  }

  // The actor claims to be an editor, so only PostgreSQL can refuse it.
  const actor = { ...alone(user), workspace_id: team, role: 'editor' } as const;
  const write = async () =>
    worker.modify.run(
      { table_name: 'notes', sql: 'UPDATE notes SET n = n + 1' },
      await worker.call(user, { actor }),
    );
  expect(await write()).toMatchObject({ status: 'error' });
  await storage.sql("INSERT INTO members (workspace_id, user_id, role) VALUES ($1, $2, 'viewer')", [
    team,
    user,
  ]);
  expect(await write()).toMatchObject({ status: 'error' });
  await storage.sql("UPDATE members SET role = 'editor' WHERE workspace_id = $1 AND user_id = $2", [
    team,
    user,
  ]);
  expect(await write()).toMatchObject({ affected_rows: 1 });
  expect((await worker.read(team, 'SELECT n FROM notes')).rows).toEqual([[2]]);
});

it("serves others while one user's edits wait for a slow write", async () => {
  const { id } = (await worker.tables.named(user, 'notes'))!;
  const controller = new AbortController();
  const input = { table_name: 'notes', sql: `UPDATE notes SET n = (${ENDLESS})` };
  const slow = worker.modify
    .run(input, await worker.call(user, { signal: controller.signal }))
    .catch(() => {});
  await untilEndless(storage, 1);
  const edits = Array.from({ length: 15 }, (_, index) =>
    worker.tables.update(alone(user), id, { description: `${index}` }),
  );
  expect(await worker.tables.all(await worker.createUser())).toEqual([]);
  controller.abort();
  await Promise.all([slow, ...edits]);
  expect((await worker.tables.get(user, id)).description).toBe('14');
});

it("imports a table while a write holds another of the user's", async () => {
  const writer = await worker.database.connect();
  onTestFinished(() => writer.end());
  await writer.query(`BEGIN; INSERT INTO ${tenantSchema(user)}.notes VALUES (2, 'b')`);
  await worker.load(user, 'more.csv', 'n\n1');
  expect(await writer.query('COMMIT')).toMatchObject({ command: 'COMMIT' });
  expect((await worker.read(user, 'SELECT count(*) FROM notes, more')).rows).toEqual([[2]]);
});

it("drops a deleted user's tables and logins for good", async () => {
  await worker.write(user, 'notes', 'DELETE FROM notes');
  await worker.database.transaction(async (transaction) => {
    await transaction.client.query('DELETE FROM users WHERE id = $1', [user]);
    await worker.tenants.drop(transaction, user);
    await worker.tenants.drop(transaction, newId());
  });
  await expect(worker.read(user, 'SELECT 1')).rejects.toThrow('no such workspace');
  const left = await storage.sql(
    'SELECT to_regrole($1) AS reader, to_regrole($2) AS writer, to_regnamespace($3) AS schema',
    [...loginsOf(user), tenantSchema(user)],
  );
  expect(left).toEqual([{ reader: null, writer: null, schema: null }]);
});
