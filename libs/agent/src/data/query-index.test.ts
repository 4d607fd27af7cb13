import type { ProfiledSource } from '@toolyard/contracts';
import { describe, expect, it } from 'vitest';
import { DataIndex } from './data-index.js';
import { questionKey, statementKey } from './query-index.js';
import { needsOf } from './query-needs.js';

/** Each table is a list of columns, as `name` or `name:type`. */
function uploads(tables: Record<string, string>): ProfiledSource[] {
  const profiles = Object.entries(tables).map(([name, columns]) => ({
    name,
    columns: columns
      .split(' ')
      .map((column) => ({ name: column.split(':')[0]!, type: column.split(':')[1] ?? 'text' })),
    primary_key: [],
    joins: [],
  }));
  return [{ id: null, name: null, dialect: 'PostgreSQL', tables: profiles }];
}

const SHOP = { orders: 'id region total:integer note', region: 'id name', 客户: 'id 姓名' };

function markAfter(sql: string, change: Record<string, string | undefined>) {
  const needs = needsOf(new DataIndex(uploads(SHOP)), null, sql);
  const tables = Object.entries({ ...SHOP, ...change }).filter(([, columns]) => columns);
  const query = { id: 'q', question: 'q', sql, source_id: null, needs };
  return new DataIndex(uploads(Object.fromEntries(tables)), [], [query]).queries.all[0]!.broken?.code;
}

describe('a change of schema', () => {
  it.each([
    ['SELECT 姓名 FROM"客户"', { 客户: 'id' }, 'column_missing'],
    ['SELECT 1 FROM orders o, 客户 c', { 客户: undefined }, 'table_missing'],
    [
      'WITH a AS (SELECT * FROM (orders JOIN region USING (id))) TABLE a',
      { region: undefined },
      'table_missing',
    ],
    ['SELECT sum(o.TOTAL) FROM orders o', { orders: 'total' }, 'type_changed'],
    ['SELECT name FROM orders JOIN region USING (id)', { orders: 'id name' }, 'column_ambiguous'],
  ])('breaks %s', (sql, change, code) => {
    expect(markAfter(sql, change)).toBe(code);
  });

  it.each([
    ['SELECT id, region FROM orders', { region: undefined }],
    ["SELECT id AS note, 'total' FROM orders -- by region", { orders: 'id' }],
    ['SELECT sum(total) FROM orders', { orders: 'total:numeric extra' }],
    ['SELECT r.name FROM orders JOIN region r USING (id)', { orders: 'id name' }],
  ])('leaves %s', (sql, change) => {
    expect(markAfter(sql, change)).toBeUndefined();
  });
});

it('two questions or statements are the same only if their meaning must be', () => {
  expect(questionKey(' Orders over ５ ？')).toBe(questionKey('orders  over 5'));
  expect(new Set(['x > 1.5', 'x < 1.5', 'x > 15', 'x > -15'].map(questionKey)).size).toBe(4);
  expect(statementKey("SELECT a\nFROM t WHERE b = 'X';")).toBe(statementKey("select a from t where b='X'"));
  expect(statementKey("SELECT 'X'")).not.toBe(statementKey("SELECT 'x'"));
});

describe('the closest queries', () => {
  const questions = [
    'What was net revenue by region last quarter?',
    'How many active customers do we have?',
    'Top 10 products by units sold',
    'How many orders were refunded?',
    '各门店上个月的销售额是多少',
    '一共有多少笔订单',
    '员工的平均工资',
  ];
  const queries = questions.map((question, at) => ({
    id: `${at}`,
    question,
    sql: `SELECT ${at}`,
    source_id: null,
    needs: [],
  }));
  const index = new DataIndex([], [], queries).queries;

  it.each([
    ['Which regions had the highest revenue?', '0'],
    ['Active customers in Berlin', '1'],
    ['best selling products by unit', '2'],
    ['北京门店今年销售额', '4'],
    ['上周的订单有几笔？', '5'],
    ['How many warehouses are there?', undefined],
    ['Top 10 suppliers', undefined],
    ['平均库存是多少', undefined],
  ])('to "%s" start with %s', (question, id) => {
    expect(index.closestTo(question)[0]?.id).toBe(id);
  });

  it('leave out an evaluated question that was saved again under another id', () => {
    const { id, question } = index.all[0]!;
    expect(index.closestTo(question).map((query) => query.id)).toContain(id);
    expect(index.closestTo(question, 'deleted').map((query) => query.id)).not.toContain(id);
  });
});
