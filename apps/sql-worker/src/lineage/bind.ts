import {
  column,
  type ColumnRef,
  type Expression,
  expressionsOf,
  type Field,
  partsOf,
  type Query,
  type Relation,
  type Select,
  type TableName,
  type Target,
} from './syntax.js';

/** Nested stars multiply, so a short statement can have any number of columns to look at. */
const MAX_STEPS = 500_000;

const UNKNOWN: Field = { name: '*', values: [] };

export type Lookup = (table: TableName) => Pick<Relation, 'fields' | 'stored'> | undefined;

interface Scope {
  relations: Relation[];
  ctes: Map<string, Pick<Relation, 'fields' | 'query'>>;
  outer?: Scope;
  lookUp: Lookup;
  spend: (steps: number) => void;
}

/**
 * Points each column of a statement at what it names, and gives the columns of the result.
 * Throws a RangeError for a statement that is too wide or too deep to follow.
 */
export function bind(statement: Query, lookUp: Lookup = () => undefined): Field[] {
  let left = MAX_STEPS;
  const spend = (steps: number): void => {
    left -= steps;
    if (left < 0) throw new RangeError('The statement has too many columns to follow.');
  };
  return bindQuery(statement, { relations: [], ctes: new Map(), lookUp, spend });
}

export function isStar({ name }: Field): boolean {
  return name === '*';
}

function inside(outer: Scope): Scope {
  return { ...outer, relations: [], ctes: new Map(), outer };
}

function bindQuery({ ctes, isRecursive, arms }: Query, outer: Scope): Field[] {
  const scope = inside(outer);
  if (isRecursive) for (const { name } of ctes) scope.ctes.set(name, { fields: [UNKNOWN] });
  for (const { name, columnNames, query } of ctes)
    scope.ctes.set(name, { query, fields: renamed(bindQuery(query, scope), columnNames) });
  const [first = [], ...rest] = arms.map((arm) =>
    arm.kind === 'query' ? bindQuery(arm, scope) : bindSelect(arm, scope),
  );
  scope.spend(first.length * rest.length);
  return rest.length > 0 ? unite(first, rest) : first;
}

/** Where stars leave it unknown which columns meet, a column may hold any of the other arm's. */
function unite(first: Field[], rest: Field[][]): Field[] {
  const arms = rest.map((arm) => {
    const isAligned =
      arm.length === first.length &&
      first.every((field, index) => isStar(field) === (arm[index]?.name === '*'));
    const any = [anyOf(arm)];
    return isAligned ? arm.map(({ values }) => values) : first.map(() => any);
  });
  return first.map(({ name, values }, index) => ({
    name,
    values: [...values, ...arms.flatMap((arm) => arm[index] ?? [])],
  }));
}

function anyOf(fields: Field[]): ColumnRef {
  return { ...column('*'), targets: fields.map((field) => ({ field })) };
}

function bindSelect(select: Select, outer: Scope): Field[] {
  const scope = inside(outer);
  for (const relation of select.relations) {
    Object.assign(relation, contentsOf(relation, scope));
    relation.fields = renamed(relation.fields, relation.columnNames);
    scope.spend(relation.fields.length);
    scope.relations.push(relation);
  }
  for (const part of partsOf(expressionsOf(select))) {
    if (part.kind === 'column') part.targets = resolve(part, scope);
    if (part.kind === 'subquery') part.fields = bindQuery(part.query, scope);
  }

  const fields = select.items.flatMap(({ name, value }) =>
    value.kind === 'column' && value.name === '*' ? expand(value, select) : { name, values: [value] },
  );
  for (const part of partsOf([...select.groupBy, ...select.afterGrouping])) {
    if (part.kind !== 'column' || part.qualifier !== undefined || part.targets.length > 0) continue;
    scope.spend(fields.length);
    part.targets = fields.filter(({ name }) => name === part.name).map((field) => ({ field }));
  }
  return fields;
}

function contentsOf({ table, query, functions }: Relation, scope: Scope): Partial<Relation> {
  if (query) return { fields: bindQuery(query, scope) };
  if (!table) return { fields: [{ name: '*', values: functions ?? [] }] };
  const cte = table.schema === undefined ? findCte(table.name, scope) : undefined;
  return cte ?? scope.lookUp(table) ?? { fields: [UNKNOWN] };
}

function findCte(name: string, scope: Scope | undefined): Partial<Relation> | undefined {
  return scope && (scope.ctes.get(name) ?? findCte(name, scope.outer));
}

function expand({ qualifier, targets }: ColumnRef, { merged }: Select): Field[] {
  const fields = targets.map((target): Field => {
    const value: Expression = { ...column(target.field.name ?? ''), targets: [target] };
    return { name: target.field.name, values: [value] };
  });
  const unknown: Field = { name: '*', values: [anyOf([UNKNOWN])] };
  // USING merges and moves columns, so between these two stars they are found by name and not by place.
  if (merged && qualifier === undefined) return [unknown, ...fields, unknown];
  return fields.length > 0 ? fields : [unknown];
}

/** Applies a list of names, as in `AS t(a, b)`. Past a star it is unknown which column gets which. */
function renamed(fields: Field[], names: string[]): Field[] {
  if (names.length === 0) return fields;
  const star = fields.findIndex(isStar);
  const placed = Math.min(star === -1 ? fields.length : star, names.length);
  const rest = fields.slice(placed);
  const unplaced = { values: [anyOf(rest)] };
  return [
    ...names.map((name, index) => ({ ...((index < placed && fields[index]) || unplaced), name })),
    ...(placed < names.length ? [{ ...unplaced, name: '*' }] : rest),
  ];
}

function targetsIn(relations: Relation[], fits: (field: Field) => boolean = () => true): Target[] {
  return relations.flatMap((relation) => relation.fields.filter(fits).map((field) => ({ relation, field })));
}

function resolve(reference: ColumnRef, scope: Scope | undefined): Target[] {
  if (!scope) return [];
  const { name, qualifier } = reference;
  const relations = scope.relations.filter((each) => qualifier === undefined || each.name === qualifier);
  scope.spend(relations.reduce((sum, { fields }) => sum + fields.length, 1));
  if (name === '*' && relations.length > 0) return targetsIn(relations);
  const named = targetsIn(relations, (field) => field.name === name);
  if (named.length > 0) return named;
  const wholeRow = qualifier === undefined && relations.find((relation) => relation.name === name);
  if (wholeRow) return targetsIn([wholeRow]);
  // A star may hide the column, or it belongs to an outer query.
  const outer = qualifier !== undefined && relations.length > 0 ? [] : resolve(reference, scope.outer);
  return [...targetsIn(relations, isStar), ...outer];
}
