import { z } from 'zod';
import { refusal } from '../../sql-failure.js';
import { READ_ONLY } from '../source-session.js';
import { refusalAt, type Token } from './tokens.js';

/** The parser backtracks on nested expressions, and its tree for a chain of operators is as deep as the chain is long. */
const MAX_NESTING = 20;
const MAX_OPERATORS = 1000;
const OPERATOR =
  /^([-+*/%<>=!&|^~]|and|or|xor|not|div|mod|is|in|like|regexp|rlike|between|union|except|intersect|collate)$/;

const COMPOUND_UNIT = /^(year_month|(day|hour|minute|second)_(hour|minute|second|microsecond))$/;

const BODIES = ['Select', 'Query', 'SetOperation', 'Values'];
const RELATIONS = ['Table', 'Derived', 'NestedJoin', 'JsonTable'];

/** The statement is parsed as one line of ASCII, so a column is an offset. */
const Offset = z
  .object({ span: z.object({ start: z.object({ column: z.coerce.number() }) }) })
  .transform(({ span }) => span.start.column - 1);
const Alias = z.object({ name: Offset });
const TableNode = z.object({
  name: z.array(z.object({ Identifier: Offset })).min(1),
  alias: Alias.nullish(),
  args: z.null().optional(),
});
const WithNode = z.object({
  recursive: z.boolean(),
  cte_tables: z.array(z.object({ alias: Alias, query: z.unknown() })),
});

export interface TableUse {
  /** The parts of its name. */
  parts: Token[];
  hasAlias: boolean;
  /** The names of the CTEs that are in scope there. */
  ctes: string[];
}

export interface Outline {
  tables: TableUse[];
  /** The names given to tables and CTEs, which a list of columns may follow. */
  aliases: Set<Token | undefined>;
}

/** Reads exactly one SELECT, and finds the tables in it. `tokens` hold no comments. */
export async function outlineOf(sql: string, tokens: Token[]): Promise<Outline> {
  checkSize(tokens);
  const statements = await parse(sql, tokens);
  if (statements.length > 1)
    throw refusal(`Send one statement at a time. This text has ${statements.length}.`);
  const { Query } = z.object({ Query: z.unknown().optional() }).catch({}).parse(statements[0]);
  if (!Query) throw refusal(READ_ONLY);

  const byStart = new Map(tokens.map((token) => [token.start, token]));
  const tokenAt = (offset: number): Token => {
    const token = byStart.get(offset);
    if (token?.kind === 'word' || token?.kind === 'name') return token;
    throw refusalAt(sql, offset, 'Write a name as it is, or in backticks');
  };
  const outline: Outline = { tables: [], aliases: new Set() };
  const pending: [node: unknown, ctes: string[]][] = [[Query, []]];
  for (let visit = pending.pop(); visit; visit = pending.pop()) {
    const [node, outer] = visit;
    if (typeof node !== 'object' || !node) continue;
    let ctes = outer;
    if (!Array.isArray(node) && 'with' in node && node.with) {
      const { recursive, cte_tables } = WithNode.parse(node.with);
      const names = cte_tables.map(({ alias }) => tokenAt(alias.name));
      ctes = [...outer, ...names.map(({ text }) => text)];
      for (const name of names) outline.aliases.add(name);
      // A CTE sees the earlier ones, and itself if the clause is recursive.
      for (const [at, { query }] of cte_tables.entries())
        pending.push([query, ctes.slice(0, outer.length + at + Number(recursive))]);
    }
    for (const [key, child] of Object.entries(node)) {
      if (key === 'body' && !BODIES.includes(kindOf(child))) throw refusal(READ_ONLY);
      if (key === 'relation' && !RELATIONS.includes(kindOf(child)))
        throw refusal('FROM takes tables, subqueries and JSON_TABLE alone.');
      if (key === 'alias') outline.aliases.add(byStart.get(Alias.safeParse(child).data?.name ?? -1));
      if (key === 'Table') {
        const table = TableNode.safeParse(child).data;
        if (!table) throw refusal('FROM takes tables, subqueries and JSON_TABLE alone.');
        const parts = table.name.map(({ Identifier }) => tokenAt(Identifier));
        outline.tables.push({ parts, hasAlias: Boolean(table.alias), ctes });
      }
      if (key !== 'with' && key !== 'span') pending.push([child, ctes]);
    }
  }
  return outline;
}

function kindOf(node: unknown): string {
  return typeof node === 'object' && node ? Object.keys(node).join() : '';
}

function checkSize(tokens: Token[]): void {
  let depth = 0;
  for (const { code } of tokens) {
    if (code === '(' || code === 'case') depth++;
    if (code === ')' || code === 'end') depth = Math.max(0, depth - 1);
    if (depth > MAX_NESTING) throw refusal('The statement is nested too deeply to check. Split it up.');
  }
  if (tokens.filter(({ code }) => OPERATOR.test(code)).length > MAX_OPERATORS)
    throw refusal(`The statement has over ${MAX_OPERATORS} operators. Use IN lists, or split it up.`);
}

async function parse(sql: string, tokens: Token[]): Promise<unknown[]> {
  const parser = await import('@guanmingchiu/sqlparser-ts');
  await parser.init();
  try {
    return parser.parse(masked(tokens), 'mysql');
  } catch (error) {
    if (!(error instanceof parser.ParserError)) throw error;
    const [, expected, column] = /(Expected: .*?), found: .*?(?:Column: (\d+))?$/s.exec(error.message) ?? [];
    throw refusalAt(
      sql,
      column ? Number(column) - 1 : sql.length,
      `Syntax error. ${expected ?? 'It could not be read'}`,
    );
  }
}

/** Each token at its own offset, with nothing left in it that the parser could read otherwise than the server. */
function masked(tokens: Token[]): string {
  let line = '';
  for (const [at, { kind, code, text, start, end }] of tokens.entries()) {
    const quote = kind === 'name' ? '`' : "'";
    const mask = code ? text.replaceAll(/[^!-~]/g, 'x') : `${quote}${'x'.repeat(end - start - 2)}${quote}`;
    line = line.padEnd(start) + (standInFor(tokens, at) ?? mask);
  }
  return line;
}

/**
 * What the parser is given in place of a token that it would misread, and never longer. It knows no MOD or ! as
 * operators, no WITH ROLLUP and no YEAR_MONTH, and takes `--` for a comment.
 */
export function standInFor(tokens: Token[], at: number): string | undefined {
  const [previous, code = '', next] = [at - 1, at, at + 1].map((place) => tokens[place]?.code);
  if (code === 'mod' && next !== '(') return '%';
  if ((code === 'with' && next === 'rollup') || (code === 'rollup' && previous === 'with')) return '';
  if (COMPOUND_UNIT.test(code)) return 'day';
  return (code === '!' && next !== '=') || (code === '-' && next === '-') ? '+' : undefined;
}
