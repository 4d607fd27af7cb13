import { beforeAll, describe, expect, it } from 'vitest';
import { itHintsAtMistakes, SHOP } from '../../sql/hints/cases.js';
import { type Connected, connected, createShop } from './rig.js';

const TYPES: [RegExp, string][] = [
  [/^\d+$/, 'int'],
  [/^\d+\.\d+$/, 'decimal(8, 2)'],
  [/^[\d-]+$/, 'date'],
];

/** Its first row gives a table's types. Only `id` is a key. */
function createTable([name, csv]: [string, string]) {
  const [header = [], ...rows] = csv.split('\n').map((line) => line.split(','));
  const columns = header.map((column, at) => {
    const type = TYPES.find(([pattern]) => pattern.test(rows[0]![at]!))?.[1] ?? 'varchar(40)';
    return `${column} ${type}${column === 'id' ? ' PRIMARY KEY' : ''}`;
  });
  const values = rows.map((row) => `(${row.map((cell) => `'${cell.replaceAll("'", "''")}'`).join()})`);
  return `CREATE TABLE ${name} (${columns.join()}); INSERT INTO ${name} VALUES ${values.join()};`;
}

describe.each(['postgres', 'mysql'] as const)('hints on %s', (kind) => {
  const isPostgres = kind === 'postgres';
  let shop: Connected;

  beforeAll(async () => {
    const database = await createShop(
      kind,
      `DROP VIEW contacts; DROP TABLE orders; DROP TABLE customers;
       ${Object.entries(SHOP).map(createTable).join('')}
       ${isPostgres ? "CREATE TYPE tier AS ENUM ('GOLD', 'SILVER');" : ''}
       CREATE TABLE staff (name varchar(20), salary int, tier ${isPostgres ? 'tier' : "enum('GOLD', 'SILVER')"});
       INSERT INTO staff VALUES ('Ada', 10, 'GOLD'), ('Lei', 20, 'SILVER');`,
    );
    shop = await connected(database.url);
    await shop.annotate('staff', { columns: [{ name: 'salary', hidden: true }] });
  });

  itHintsAtMistakes(isPostgres ? 'PostgreSQL' : 'MySQL', (sql) => shop.run(sql));

  it("names an enum's nearest label", async () => {
    const { hints } = await shop.run("SELECT count(*) FROM staff WHERE tier = 'GOLDEN'");
    expect(hints).toEqual([expect.stringContaining("Nearest: 'GOLD'.")]);
  });

  it('never names a hidden column', async () => {
    const near = await shop.run('SELECT salery FROM staff');
    expect(near.hints).toEqual([expect.stringContaining('The columns there are name, tier.')]);
    expect(JSON.stringify(near)).not.toContain('salary');
    expect((await shop.run('SELECT salary FROM tickets')).hints.join()).not.toContain('staff');
  });

  it("checks a chart's query too", async () => {
    const sql = 'SELECT status, sum(total) AS total FROM orders JOIN items ON order_id = id GROUP BY status';
    const { hints } = await shop.user.invoke('recommend_chart', { sql });
    expect(hints).toEqual([expect.stringContaining('more than once')]);
  });
});
