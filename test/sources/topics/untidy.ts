import { beforeAll, describe, expect, it } from 'vitest';
import type { SourceDatabase } from '../../support/source-databases.js';
import { cluster, type Connected, connected, createShop, type Kind } from './rig.js';

const PASSWORD = 'p@ss:w/rd#1?&%z 密码';

describe.each<Kind>(['postgres', 'mysql'])('an untidy %s database', (kind) => {
  const isPostgres = kind === 'postgres';
  /** Written with double quotes around names. */
  const inDialect = (sql: string) => (isPostgres ? sql : sql.replaceAll('"', '`'));
  let database: SourceDatabase;
  let shop: Connected;
  const columnsOf = async (view: string) => (await shop.run(`SELECT * FROM ${view}`)).columns;

  beforeAll(async () => {
    const secret = isPostgres
      ? "CREATE FUNCTION secret() RETURNS text LANGUAGE sql AS 'SELECT max(ssn) FROM customers'"
      : 'CREATE FUNCTION secret() RETURNS text READS SQL DATA RETURN (SELECT max(ssn) FROM customers)';
    database = await createShop(
      kind,
      inDialect(`
        CREATE TABLE "销售 Q1.final" ("Order ID" int PRIMARY KEY, "金额（元）" decimal(10, 2), "select" varchar(9), "手机" varchar(20));
        INSERT INTO "销售 Q1.final" VALUES (1, 0.1, '华东', 'SECRET-4'), (2, 0.2, '华东', 'SECRET-5');
        CREATE VIEW renamed AS SELECT id, ssn AS code, concat(name, ssn) AS name, region FROM customers;
        CREATE VIEW stacked AS SELECT id, code FROM renamed;
        CREATE VIEW totals AS SELECT status, sum(amount) AS total FROM orders GROUP BY status;
        ${secret}; CREATE VIEW called AS SELECT id, secret() AS answer FROM orders;`),
    );
    await database.sql(
      `ALTER USER ${database.name} ${isPostgres ? 'PASSWORD' : 'IDENTIFIED BY'} '${PASSWORD}'`,
    );
    shop = await connected(` ${database.url.replace(database.password, PASSWORD)}/\n`);
    await shop.annotate('customers', { columns: [{ name: 'ssn', hidden: true }] });
  });

  it('takes a password as it was pasted or escaped, and names of any kind', async () => {
    const url = database.url.replace(database.password, encodeURIComponent(PASSWORD));
    expect((await shop.user.post('/api/sources/test', { url })).status).toBe(200);
    await shop.annotate(encodeURIComponent('销售 Q1.final'), { columns: [{ name: '手机', hidden: true }] });
    expect(
      await shop.rows(inDialect('SELECT "select", sum("金额（元）") FROM "销售 Q1.final" GROUP BY 1')),
    ).toEqual([['华东', 0.3]]);
    expect(await columnsOf(inDialect('"销售 Q1.final"'))).toEqual(['Order ID', '金额（元）', 'select']);
  });

  it('hides what a view may have made from a hidden column', async () => {
    if (!isPostgres) {
      // Until the login may read their SQL, any view may read any column.
      expect(await columnsOf('stacked')).toEqual(['id']);
      expect(await columnsOf('totals')).toEqual(['status']);
      if (shop.source.dialect === 'MariaDB')
        expect(shop.source.warnings).toEqual([expect.stringContaining('called')]);
      await database.sql(`GRANT SHOW VIEW, EXECUTE ON ${database.name}.* TO ${database.name}`);
    }
    await shop.user.post(`${shop.path}/refresh`);
    expect(await columnsOf('renamed')).toEqual(['id', 'region']);
    expect(await columnsOf('stacked')).toEqual(['id']);
    expect(await columnsOf('totals')).toEqual(['status', 'total']);
    expect(await columnsOf('called')).toEqual(['id']);

    const stored = await cluster.sql('SELECT name, profile FROM source_tables WHERE source_id = $1', [
      shop.source.id,
    ]);
    expect(stored.find(({ name }) => name.endsWith('totals')).profile).toContainEqual(
      expect.objectContaining({ name: 'status', values: ['CANCELLED', 'PAID'] }),
    );
    expect(JSON.stringify(stored)).not.toMatch(/SECRET-[1245]/);
  });

  it('shows such a column once an editor says so', async () => {
    await shop.annotate('stacked', { columns: [{ name: 'code', hidden: false }] });
    expect(await columnsOf('stacked')).toEqual(['id', 'code']);
  });
});
