// How the inspect tools find tables.
import type { DataIndex, IndexedTable } from './data-index.js';
import { sqlTableName } from './describe-table.js';
import { cluesIn, clueToHolders, rankTables } from './rank-tables.js';
import { askedWords } from './words.js';

/** Wider than for a prompt, since a match costs only a line. */
const FLOOR = 0.2;

/** Without case, accents, spaces or punctuation: `Café Sales` and `cafe_sales` are the same. */
export function fold(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N}]/gu, '');
}

function namesOf({ ownName, profile }: IndexedTable): string[] {
  return [profile.name, ownName, profile.title ?? ''].map(fold).filter(Boolean);
}

/** A source's tables with the keyword in a name or description or, failing that, those that a question of it would find. */
export function searchTables(index: DataIndex, source: string | null, keyword: string): IndexedTable[] {
  const wanted = fold(keyword);
  if (wanted === '') return [];
  const whole = index
    .tablesOf(source)
    .filter((table) =>
      [...namesOf(table), fold(table.profile.description ?? '')].some((text) => text.includes(wanted)),
    );
  if (whole.length > 0) return whole;
  const holders = index.values.namedIn(keyword).map((places) => clueToHolders(index, places, 1));
  const ranked = rankTables(index, [...cluesIn(index, askedWords(keyword)), ...holders], 0).filter(
    ({ table }) => table.source.name === source,
  );
  return ranked.filter(({ score }) => score > FLOOR * (ranked[0]?.score ?? 0)).map(({ table }) => table);
}

/** The tables that `name` fits, by the closest rule that any of them fits. */
export function matchTables(tables: IndexedTable[], name: string): IndexedTable[] {
  const wanted = fold(name);
  const rules: ((table: IndexedTable) => boolean)[] = [
    (table) => sqlTableName(table) === name,
    ({ profile }) => profile.name === name,
    ({ profile }) => profile.title === name,
    (table) => namesOf(table).includes(wanted),
    (table) => wanted !== '' && namesOf(table).some((own) => own.includes(wanted)),
    // `public.sales`, `sales.csv`, `销售表`. A name of one letter is part of too much.
    (table) => namesOf(table).some((own) => own.length > 1 && wanted.includes(own)),
  ];
  return rules.map((rule) => tables.filter(rule)).find((found) => found.length > 0) ?? [];
}
