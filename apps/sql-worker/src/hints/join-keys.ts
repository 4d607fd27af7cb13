// What keys and conditions say about a join, without asking the database.
import {
  callsIn,
  columnsIn,
  conjunctsOf,
  type Expression,
  type Field,
  type Query,
  type Relation,
  type Select,
  soleTarget,
  type Target,
} from '../lineage/syntax.js';

const AGGREGATES = new Set(
  `count sum avg min max array_agg string_agg json_agg jsonb_agg group_concat bool_and bool_or every any_value
   stddev stddev_pop stddev_samp variance var_pop var_samp percentile_cont percentile_disc mode`.split(/\s+/),
);

export function hasAggregate(expressions: Expression[]): boolean {
  return callsIn(expressions).some(({ name, isWindowed }) => AGGREGATES.has(name) && !isWindowed);
}

export function soleSelect(query: Query | undefined): Select | undefined {
  const [arm, ...others] = query?.arms ?? [];
  if (others.length > 0) return undefined;
  return arm?.kind === 'query' ? soleSelect(arm) : arm;
}

/** Whether its rows are no longer those of its FROM. */
export function mergesRows({ isDistinct, groupBy, items }: Select): boolean {
  return isDistinct || groupBy.length > 0 || hasAggregate(items.map(({ value }) => value));
}

/** The keys of GROUP BY, with the expressions that a position or an alias stands for. */
export function groupKeys({ groupBy, items }: Select): Expression[] {
  return groupBy.map((key) => {
    if (key.kind === 'constant') return items[Number(key.value) - 1]?.value ?? key;
    const target = soleTarget(key);
    return (target && !target.relation && target.field.values[0]) || key;
  });
}

/** Whether one row of each of `given` meets at most one row of every other relation, within a group. */
export function staysSingle(select: Select, given: Relation[]): boolean {
  const single = new Set(given);
  const fixed = groupKeys(select).flatMap((key) => soleTarget(key) ?? []);
  const isFixed = ({ relation, field }: Target): boolean =>
    (relation !== undefined && single.has(relation)) ||
    fixed.some((each) => each.relation === relation && each.field === field);
  const equalities = equalitiesOf(select);

  for (let known = -1; known < single.size + fixed.length;) {
    known = single.size + fixed.length;
    for (const [one, other] of equalities) if (!isFixed(one) && (!other || isFixed(other))) fixed.push(one);
    for (const relation of select.relations)
      if (keysOf(relation).some((key) => key.every((field) => isFixed({ relation, field }))))
        single.add(relation);
  }
  return select.relations.every((relation) => single.has(relation));
}

/** A table that refers to `parent`, is joined to it on that reference, and is narrowed by nothing else. */
export function unboundedChild(select: Select, parent: Relation): Relation | undefined {
  const narrowing = columnsIn([...select.conditions, ...groupKeys(select)]).flatMap(({ targets }) => targets);
  return select.relations.find((child) => {
    const used = narrowing
      .filter(({ relation }) => relation === child)
      .map(({ field }) => field.stored?.name);
    const isJoined = equalitiesOf(select).some(
      ([one, other]) => one.relation === child && other?.relation === parent,
    );
    const isOnReference = child.stored?.joins.some(
      ({ table, columns }) =>
        table === parent.stored?.name && used.every((name) => columns.includes(name ?? '')),
    );
    const isUnique = keysOf(child).some((key) => key.every(({ stored }) => used.includes(stored?.name)));
    return isJoined && isOnReference && !isUnique;
  });
}

/** Each column that a condition sets equal to another column, or with no second to a constant. */
function equalitiesOf({ conditions, merged = [], relations }: Select): [Target, Target?][] {
  const equalities: [Target, Target?][] = [];
  for (const condition of conjunctsOf(conditions)) {
    if (condition.name !== '=') continue;
    for (const [one, other] of [condition.args, condition.args.toReversed()]) {
      const [left, right] = [soleTarget(one), soleTarget(other)];
      if (left && (right || other?.kind === 'constant')) equalities.push([left, right]);
    }
  }
  for (const name of merged) {
    const [one, other, third] = relations.flatMap((relation) =>
      relation.fields.filter((field) => field.name === name).map((field) => ({ relation, field })),
    );
    if (one && other && !third) equalities.push([one, other], [other, one]);
  }
  return equalities;
}

/** The sets of columns that no two of a relation's rows share. An empty set means that it has one row. */
function keysOf({ stored, fields, query }: Relation): Field[][] {
  if (stored) {
    const primary = fields.filter((field) => stored.primary_key.includes(field.stored?.name ?? ''));
    const isWhole = primary.length > 0 && primary.length === stored.primary_key.length;
    return [
      ...(isWhole ? [primary] : []),
      ...fields.filter((field) => field.stored?.unique).map((field) => [field]),
    ];
  }
  const select = soleSelect(query);
  if (!select || !mergesRows(select)) return [];
  if (select.isDistinct) return [fields];
  const key = groupKeys(select).map((each) => fields.find(({ values: [value] }) => isSame(value, each)));
  return key.every((field) => field !== undefined) ? [key] : [];
}

function isSame(one: Expression | undefined, other: Expression): boolean {
  const [left, right] = [soleTarget(one), soleTarget(other)];
  return (
    one === other || (left !== undefined && left.relation === right?.relation && left.field === right?.field)
  );
}
