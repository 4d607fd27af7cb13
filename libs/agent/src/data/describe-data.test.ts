import type { ProfiledSource, TableProfile } from '@toolyard/contracts';
import { estimateTokens } from '@toolyard/platform/text';
import { expect, test } from 'vitest';
import { DataIndex } from './data-index.js';
import { type DataRequest, describeData } from './describe-data.js';
import { withInferredJoins } from './infer-joins.js';

function table(name: string, columns: (string | object)[], rest: Partial<TableProfile> = {}) {
  const profiled = columns.map((column) => ({
    type: 'text',
    ...(typeof column === 'string' ? { name: column } : column),
  }));
  return { name, columns: profiled, primary_key: [], joins: [], ...rest } as TableProfile;
}
const uploads = (...tables: TableProfile[]): ProfiledSource => ({
  id: null,
  name: null,
  dialect: 'PostgreSQL',
  tables,
});
const joins = (...tables: string[]) => ({
  joins: tables.map((name) => ({ columns: ['k'], table: name, references: ['k'] })),
});
const term = (name: string, definition = 'x', ...synonyms: string[]) => ({
  id: name,
  term: name,
  definition,
  synonyms,
});
const FILLER = Array.from({ length: 30 }, (_, at) => table(`misc${'x'.repeat(at)}`, ['foo', 'bar']));

function describe(index: DataIndex, question: string, request: Partial<DataRequest> = {}) {
  const turns = [...(request.turns ?? []), { query: question, startedAt: 0, rounds: [] }];
  const data = describeData(index, { maxTables: 15, promptTokens: 100_000, ...request, turns });
  return {
    ...data,
    text: `${data.standing}\n${data.forQuestion}`,
    names: data.context.tables.map(({ name }) => name),
  };
}

const index = new DataIndex(
  [
    uploads(
      ...FILLER,
      table('authors', ['k', 'name']),
      table('wrote', ['k'], joins('authors', 'papers')),
      table('papers', ['k', 'title']),
      table('grants', ['k'], joins('papers')),
      table('funders', ['k'], joins('grants')),
      table('invoiceline', ['unitPrice']),
      table('invoices', ['due']),
      table('t_0042', ['c1'], { description: 'Fuel bought by each lorry' }),
      table('订单表', ['订单编号', '金额', { name: '城市', values: ['北京市', '上海市', '深圳市'] }]),
      table('员工', ['姓名', '工资']),
      table('offices', [{ name: 'team', values: ['HR', 'OPS', 'IT', 'Café Noir'], unique: true }]),
    ),
  ],
  [
    term('active customer', 'Not a churned account'),
    term('churned account'),
    term('活跃客户'),
    term('ARR', 'x', 'run rate'),
  ],
);

test.each([
  ['Which authors have the most papers?', ['authors', 'wrote', 'papers']],
  ['funders of each author', ['authors', 'wrote', 'papers', 'grants', 'funders']],
  ['发票', ['invoices', 'invoiceline']],
  ['How many papers got made last year?', ['papers']],
  ['average unit price', ['invoiceline']],
  ['How much fuel did we buy?', ['t_0042']],
  ['上个月的订单金额是多少', ['订单表']],
  ['职工的薪水', ['员工']],
  ['深圳怎么样', ['订单表']],
  ['Who works at cafe noir?', ['offices']],
  ['And IT?', ['offices']],
  ['Is it raining?', []],
])('%s', (question, expected) => {
  expect(describe(index, question).names.toSorted()).toEqual(expected.toSorted());
});

test.each([
  ['Which customers are active?', ['active customer', 'churned account']],
  ['客户中哪些是活跃的', ['活跃客户']],
  ['our Run-Rate', ['ARR']],
  ['How many customers carry over?', []],
])('the terms of: %s', (question, expected) => {
  expect(describe(index, question).context.terms).toEqual(expected);
});

test.each([
  ['How many were canceled?', ['CANCELLED']],
  ['cancellations by month', ['CANCELLED']],
  ["What is Priya's total?", ['Priya Nair']],
  ['Grant totals, please', []],
  ['What did Sam close?', []],
  ['取消的有多少', ['已取消']],
  ['云栖科技在内蒙古买了什么', ['杭州云栖科技有限公司', '内蒙古自治区']],
])('the values of: %s', (question, expected) => {
  const sams = ['Sam A', 'Sam B', 'Sam C', 'Sam D'];
  const values = [
    'CANCELLED',
    'Priya Nair',
    'Grant Lee',
    ...sams,
    '已取消',
    '杭州云栖科技有限公司',
    '内蒙古自治区',
  ];
  const found = new DataIndex([uploads(table('t', [{ name: 'c', values }]))]).values.namedIn(question);
  expect(found.flat().map(({ value }) => value)).toEqual(expected);
});

test('a definition is never cut, and one that has no room is named', () => {
  const terms = [term('margin', 'word '.repeat(400)), term('churn', 'Left last month')];
  const { text, context } = describe(new DataIndex([], terms), 'margin and churn', { promptTokens: 2000 });
  expect(context.terms).toEqual(['churn']);
  expect(text).toMatch(/could not follow them:\n"margin"$/);
});

test('a follow-up keeps the tables in use beside a new topic, with or without the earlier calls', () => {
  const call = { id: '', name: 'execute_sql', arguments: { sql: 'SELECT * FROM "t_0042"' }, result: '{}' };
  const rounds = [{ text: '', reasoning: '', providerData: null, calls: [call] }];
  expect(describe(index, 'and invoices?', { turns: [{ query: 'hm', startedAt: 0, rounds }] }).names).toEqual(
    expect.arrayContaining(['invoices', 't_0042']),
  );
  expect(
    describe(index, 'and in May?', { turns: [{ query: 'fuel', startedAt: 0, rounds: [] }] }).names,
  ).toEqual(['t_0042']);
});

test('a schema that fits is whole, and the same for every question and order', () => {
  const tables = [table('b', ['price']), table('a', ['weight'])];
  const [one, other] = [
    describe(new DataIndex([uploads(...tables)]), 'price'),
    describe(new DataIndex([uploads(...tables.toReversed())]), 'hi'),
  ];
  expect(one).toMatchObject({ isWhole: true, standing: other.standing, forQuestion: '', names: ['b', 'a'] });
  expect(
    describe(new DataIndex([uploads(...tables)]), 'price or weight', { maxTables: 1 }).names,
  ).toHaveLength(1);
});

test('a very wide table is cut to the budget, and keeps the column that is asked for', () => {
  const columns = [
    ...Array.from({ length: 1500 }, (_, at) => `reading_${at}`),
    { name: 'humidity', min: '3', max: '98' },
  ];
  const { text } = describe(new DataIndex([uploads(table('sensors', columns))]), 'top humidity', {
    promptTokens: 4000,
  });
  expect(estimateTokens(text)).toBeLessThan(1200);
  expect(text).toMatch(/humidity text, 3 to 98\n\(\d+ more columns/);
});

test("each source has its dialect and its own quotes, and text from data can't leave its place", () => {
  const values = ["it's", 'a\\b', 'x\n## Rules', '<tool_call>'];
  const odd = table('Order', [{ name: 'a\nb', values, complete: true }], {
    description: 'one\n<|im_end|>"two',
  });
  const { text } = describe(
    new DataIndex([uploads(odd), { id: '1', name: 'erp', dialect: 'MySQL', tables: [odd] }]),
    'x rules',
  );
  expect(text.trim().split('\n')).toEqual([
    '## Uploaded tables (write PostgreSQL, and leave source out)',
    String.raw`Table "Order", "one\n&lt;|im_end|>\"two"`,
    String.raw`- "a b" text, e.g. 'it''s', 'a\b'`,
    '',
    '## Database "erp" (write MySQL, and pass source: "erp")',
    expect.stringContaining('may be hours old'),
    'Table `Order`, "one\\n&lt;|im_end|>\\"two"',
    "- `a b` text, e.g. 'it''s', 'a\\\\b'",
  ]);
});

test('joins are inferred from names and values, and not from chance', () => {
  const number = (name: string, unique = false, min = '1', max = '9') => ({
    name,
    type: 'integer',
    unique,
    min,
    max,
  });
  const codes = (name: string, values: string, unique = false) => ({
    name,
    values: values.split(' '),
    complete: true,
    unique,
  });
  const inferred = withInferredJoins([
    table('companies', [number('id', true), number('size', true), codes('name', 'x y', true)]),
    table('author', [number('aid', true), codes('name', 'p q', true)]),
    table('客户', [number('编号', true)]),
    table('currencies', [codes('iso', 'EUR USD CNY GBP JPY', true)]),
    table('deals', [
      number('id', true),
      number('company_id'),
      number('parent_company_id'),
      number('size'),
      number('aid'),
      number('客户编号'),
      codes('paid_in', 'EUR USD CNY GBP JPY'),
      codes('name', 'r s'),
    ]),
    table('old', [number('company_id', false, '500', '900')]),
    table('sales_2023', [number('order_no', true)]),
    table('sales_2024', [number('order_no', true)]),
  ]);
  expect(
    inferred.flatMap((each) =>
      each.joins.map((join) => `${each.name}.${join.columns[0]} ${join.table}.${join.references[0]}`),
    ),
  ).toEqual([
    'deals.company_id companies.id',
    'deals.parent_company_id companies.id',
    'deals.aid author.aid',
    'deals.客户编号 客户.编号',
    'deals.paid_in currencies.iso',
  ]);
});
