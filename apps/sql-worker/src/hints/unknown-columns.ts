import type { TableProfile } from '@toolyard/contracts';
import { type ColumnRef, columnsIn, expressionsOf, type Relation, type Select } from '../lineage/syntax.js';
import { fold } from '../table-search.js';
import { nearest } from './nearest.js';
import { ownName, type Statement } from './statement.js';

const MAX_NEAREST = 4;
const MAX_LISTED = 25;

/** The columns that a failed statement names and its tables lack. The database reports only the first. */
export function unknownColumns({ selects }: Statement, catalogue: TableProfile[], message: string): string[] {
  // Where an alias of the select list may stand depends on the server.
  const isUnknown = ({ name, targets }: ColumnRef): boolean =>
    targets.length === 0 ||
    (targets.every(({ relation }) => !relation) && message.startsWith(`column "${name}"`));
  return selects.flatMap((select) =>
    columnsIn(expressionsOf(select))
      .filter((column) => column.name !== '*' && isUnknown(column))
      .flatMap((column) => describe(column, select, catalogue) ?? []),
  );
}

function describe(
  { name, qualifier }: ColumnRef,
  select: Select,
  catalogue: TableProfile[],
): string | undefined {
  const { relations, items } = select;
  const searched = relations.filter((relation) => qualifier === undefined || relation.name === qualifier);
  if (searched.length === 0) return undefined;
  const isAlias = items.some(
    (item) => item.name === name && (item.value.kind !== 'column' || item.value.name !== name),
  );
  if (qualifier === undefined && isAlias)
    return `${name} is an alias of the select list, which can't be used there. Repeat its expression, or use a subquery.`;

  const columns = relations.flatMap((relation) =>
    columnsOf(relation).map((column) => ({ relation, column })),
  );
  const alike = nearest(name, [...new Set(columns.map(({ column }) => column))]).flatMap((each) =>
    columns.filter(({ column }) => column === each),
  );
  // In `c.customer_id = o.customer_id`, taking the other side's column would join every row with every row.
  const ownIds = columns.filter(
    ({ relation, column }) => column === 'id' && searched.includes(relation) && namesIdOf(name, relation),
  );
  const near = (ownIds.length > 0 ? ownIds : alike).map(({ relation, column }) =>
    relations.length > 1 ? `${relation.name}.${column}` : column,
  );
  const elsewhere = catalogue
    .filter((table) => !relations.some(({ stored }) => stored?.name === table.name))
    .flatMap((table) =>
      table.columns
        .filter((column) => fold(column.name) === fold(name))
        .map((column) => `${table.name}.${column.name}`),
    );
  const listed = searched.flatMap(columnsOf);
  const sentences = [
    `There is no column ${name} in ${searched.map((each) => each.stored?.name ?? each.name).join(' or ')}.`,
    near.length > 0 && `Nearest: ${near.slice(0, MAX_NEAREST).join(', ')}.`,
    near.length === 0 &&
      listed.length <= MAX_LISTED &&
      `The columns there are ${[...new Set(listed)].join(', ')}.`,
    elsewhere.length > 0 && `Other tables have ${elsewhere.slice(0, MAX_NEAREST).join(', ')}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

/** As `customer_id` does for `customers`, and `categoryId` for `categories`. */
function namesIdOf(name: string, { stored }: Relation): boolean {
  const [, noun] = /^(.{3,}).id$/.exec(fold(name)) ?? [];
  return noun !== undefined && stored !== undefined && fold(ownName(stored)).startsWith(noun);
}

function columnsOf({ fields }: Relation): string[] {
  return fields.flatMap(({ name, stored }) => (name === '*' ? [] : (stored?.name ?? name ?? [])));
}
