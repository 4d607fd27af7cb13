import { expect, it } from 'vitest';
import { DataIndex, type IndexedTable } from './data-index.js';
import { matchTables, searchTables } from './search-tables.js';

const table = (name: string, title?: string, description?: string) => ({
  name,
  title,
  description,
  columns: [],
  primary_key: [],
  joins: [],
});

const INDEX = new DataIndex([
  {
    id: null,
    name: null,
    dialect: 'PostgreSQL',
    tables: [
      table('sales', 'Sales', 'Orders by region'),
      table('sales_2023', 'Last year'),
      table('café_menu', 'Café menu'),
      table('销售', '销售', '各城市的订单'),
    ],
  },
  { id: 'crm', name: 'crm', dialect: 'MySQL', tables: [table('regions'), table('menu_orders')] },
]);

const names = (tables: IndexedTable[]) => tables.map(({ profile }) => profile.name).join(' ');

it.each([
  ['sales', 'sales'],
  ['"SALES"', 'sales'],
  ['last-year', 'sales_2023'],
  ['cafe', 'café_menu'],
  ['public.sales', 'sales'],
  ['销售表', '销售'],
  ['sale', 'sales sales_2023'],
  ['%', ''],
  ['payroll', ''],
])('matches the name %s', (name, expected) => {
  expect(names(matchTables(INDEX.tablesOf(null), name))).toBe(expected);
});

it.each([
  ['REGION', 'sales'],
  ['订单', '销售'],
  ['sales 2023', 'sales_2023'],
  ['menu prices', 'café_menu'],
  ['%', ''],
])('searches for %s', (keyword, expected) => {
  expect(names(searchTables(INDEX, null, keyword))).toBe(expected);
});
