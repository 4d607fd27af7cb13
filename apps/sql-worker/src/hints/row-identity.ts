import {
  type ColumnRef,
  type Expression,
  type Relation,
  type Select,
  soleTarget,
} from '../lineage/syntax.js';
import { mergesRows, soleSelect, staysSingle } from './join-keys.js';
import type { Edit, SqlText } from './sql-text.js';

/** Calls whose value is true or false, and so is none of their columns' values. */
const TESTS = /^([=<>]+|(not )?(in|i?like)|and|or|not)$/;
const MAX_DEPTH = 4;

/** The rows that some values belong to: those of a relation, or of relations inside it where it only passes rows on. */
export interface Grain {
  relation: Relation;
  inner?: { select: Select; grains: Grain[] };
}

/** The columns whose values make up an expression's. Undefined where a subquery or a window has a part in it. */
export function valueColumns(expression: Expression): ColumnRef[] | undefined {
  if (expression.kind === 'column') return expression.name === '*' ? [] : [expression];
  if (expression.kind === 'constant') return [];
  if (expression.kind === 'subquery' || expression.isWindowed) return undefined;
  const parts = TESTS.test(expression.name) ? [] : expression.args.map(valueColumns);
  return parts.includes(undefined) ? undefined : parts.flatMap((part) => part ?? []);
}

export function grainsOf(columns: ColumnRef[], select: Select, depth = 0): Grain[] | undefined {
  const targets = columns.map(soleTarget);
  const relations = new Set(targets.map((target) => target?.relation));
  const grains = select.relations
    .filter((relation) => relations.has(relation))
    .map((relation): Grain => {
      const inner = soleSelect(relation.query);
      if (!inner || mergesRows(inner) || depth === MAX_DEPTH) return { relation };
      const fields = new Set(
        targets.flatMap((target) => (target?.relation === relation ? target.field : [])),
      );
      const parts = [...fields].flatMap(({ values }) => values).map(valueColumns);
      const deeper = parts.includes(undefined) ? [] : parts.flatMap((part) => part ?? []);
      const found = deeper.length > 0 ? grainsOf(deeper, inner, depth + 1) : undefined;
      return { relation, inner: found && { select: inner, grains: found } };
    });
  return grains.length === relations.size ? grains : undefined;
}

export function isProvenSingle(select: Select, grains: Grain[]): boolean {
  const relations = grains.map(({ relation }) => relation);
  return (
    staysSingle(select, relations) &&
    grains.every(({ inner }) => !inner || isProvenSingle(inner.select, inner.grains))
  );
}

export function namesOf(grains: Grain[]): string[] {
  return grains.flatMap(({ relation, inner }) =>
    inner ? namesOf(inner.grains) : (relation.stored?.name ?? relation.name ?? ''),
  );
}

/** Rewrites a statement so that it can tell which row of a table each joined row came from. */
export class RowIdentities {
  readonly edits: Edit[] = [];
  private readonly numbered = new Map<Relation, string>();

  constructor(private readonly text: SqlText) {}

  /** An expression for `select` that differs just where the rows of the grains differ. */
  of(grains: Grain[], select: Select): string | undefined {
    const ids = grains.map((grain) => this.ofGrain(grain, select));
    if (ids.includes(undefined)) return undefined;
    return ids.length === 1 ? ids[0] : `concat_ws(':', ${ids.join(', ')})`;
  }

  private ofGrain({ relation, inner }: Grain, select: Select): string | undefined {
    const { text } = this;
    const place = relation.functions ? undefined : text.relation(select.at, relation.name ?? '');
    if (!place) return undefined;
    if (inner) {
      const id = this.of(inner.grains, inner.select);
      const end = text.clauses(inner.select.at)?.list.end;
      if (id === undefined || end === undefined) return undefined;
      return `${place.alias}.${this.add(end, end, (name) => `, ${id} AS ${name}`)}`;
    }

    const [key, ...more] = relation.stored?.primary_key ?? [];
    const isVisible =
      relation.columnNames.length === 0 && relation.fields.some(({ stored }) => stored?.name === key);
    if (key !== undefined && more.length === 0 && isVisible) return `${place.alias}.${text.name(key)}`;

    const { start, end } = place.source;
    const columns = relation.stored?.columns.map(({ name }) => text.name(name)).join(', ') ?? 'numbered.*';
    const numbering = (name: string): string =>
      `(SELECT ${columns}, row_number() OVER () AS ${name} FROM ${text.slice(place.source)} numbered)` +
      (place.hasAlias ? ' ' : ` ${place.alias}`);
    const name = this.numbered.get(relation) ?? this.add(start, end, numbering);
    this.numbered.set(relation, name);
    return `${place.alias}.${name}`;
  }

  private add(start: number, end: number, write: (name: string) => string): string {
    const name = `source_row_${this.edits.length}`;
    this.edits.push({ start, end, text: write(name) });
    return name;
  }
}
