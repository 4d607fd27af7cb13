import type { Node, RangeVar, RawStmt } from 'libpg-query';
import { mistake, refusal } from '../sql-failure.js';
import { dialectHint, misreadCharacter } from './other-dialects.js';

/** The table that an INSERT, UPDATE or DELETE changes. */
export interface Target extends RangeVar {
  onlyDeletes?: boolean;
}

interface ParsedStatement {
  tree: Node;
  target?: Target;
}

const EACH_TOOL = 'execute_sql takes a SELECT, and modify_user_data an INSERT, UPDATE or DELETE.';

/** Reads exactly one SELECT, INSERT, UPDATE or DELETE, with PostgreSQL's own parser. */
export async function parseStatement(sql: string, whatIsAllowed = EACH_TOOL): Promise<ParsedStatement> {
  const misread = misreadCharacter(sql);
  if (misread) throw refusal(misread);
  const statements = sql.trim() ? await parseAll(sql) : [];
  const tree = statements[0]?.stmt;
  if (!tree) throw refusal('There is no statement to run.');
  if (statements.length > 1)
    throw refusal(`Send one statement at a time. This text has ${statements.length}.`);

  if ('SelectStmt' in tree) return { tree };
  if ('InsertStmt' in tree) return { tree, target: tree.InsertStmt.relation };
  if ('UpdateStmt' in tree) return { tree, target: tree.UpdateStmt.relation };
  if ('DeleteStmt' in tree) return { tree, target: { ...tree.DeleteStmt.relation, onlyDeletes: true } };
  const kind = Object.keys(tree)
    .join()
    .replace(/^Variable|Stmt$/g, '')
    .replace(/\B[A-Z]/g, ' $&');
  throw refusal(`${kind.toUpperCase()} statements are not allowed. ${whatIsAllowed}`);
}

async function parseAll(sql: string): Promise<RawStmt[]> {
  const { parse, SqlError } = await import('libpg-query');
  try {
    return (await parse(sql)).stmts ?? [];
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    const position = (error.sqlDetails?.cursorPosition ?? 0) + 1;
    throw mistake('sql_refused', sql, { message: error.message, position, hint: dialectHint(sql) });
  }
}
