import type { JsonObject, Table } from '@toolyard/contracts';

const MAX_CHOICES = 30;

/** Without case, accents, spaces or punctuation: `Café Sales` and `cafe_sales` are the same. */
export function fold(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N}]/gu, '');
}

function namesOf(table: Table): string[] {
  return [table.pg_table_name, table.display_name].map(fold).filter(Boolean);
}

/** The tables that have the keyword in a name or description, or failing that, any of its words. */
export function searchTables(tables: Table[], keyword: string): Table[] {
  const texts = tables.map((table) => [...namesOf(table), fold(table.description ?? '')].join(' '));
  const having = (words: string[]): Table[] =>
    tables.filter((_, index) => words.some((word) => word !== '' && texts[index]?.includes(word)));
  const whole = having([fold(keyword)]);
  return whole.length > 0 ? whole : having(keyword.split(/[\s,，、]+/).map(fold));
}

/** The tables that `name` fits, by the closest rule that any of them fits. */
export function matchTables(tables: Table[], name: string): Table[] {
  const wanted = fold(name);
  const rules: ((table: Table) => boolean)[] = [
    (table) => table.pg_table_name === name,
    (table) => table.display_name === name,
    (table) => namesOf(table).includes(wanted),
    (table) => wanted !== '' && namesOf(table).some((own) => own.includes(wanted)),
    // `public.sales`, `sales.csv`, `销售表`. A name of one letter is part of too much.
    (table) => namesOf(table).some((own) => own.length > 1 && wanted.includes(own)),
  ];
  return rules.map((rule) => tables.filter(rule)).find((found) => found.length > 0) ?? [];
}

export function tableChoices(tables: Table[]): string {
  if (tables.length === 0)
    return 'The user has no tables yet, and can upload a CSV or Excel file to make one.';
  const names = tables.slice(0, MAX_CHOICES).map((table) => table.pg_table_name);
  const rest = tables.length > MAX_CHOICES ? `, and ${tables.length - MAX_CHOICES} more` : '';
  return `The user's tables are: ${names.join(', ')}${rest}.`;
}

export function summarise({
  pg_table_name,
  display_name,
  description,
  columns,
  row_count,
}: Table): JsonObject {
  return { pg_table_name, display_name, description, column_count: columns.length, row_count };
}
