import type { SqlDialect } from '@toolyard/contracts';
import { parseStatement } from '../guard/parse-statement.js';
import { standInFor } from '../sources/mysql/parse.js';
import { tokenize } from '../sources/mysql/tokens.js';
import { rewrite } from '../sources/rewrite.js';
import { readMysql } from './read-mysql.js';
import { readPostgres } from './read-postgres.js';
import type { Query } from './syntax.js';

/** For a statement that has passed its guard. Undefined if it is no SELECT, or one that the parser can't read. */
export async function readQuery(sql: string, dialect: SqlDialect): Promise<Query | undefined> {
  if (dialect === 'PostgreSQL') {
    const { tree } = await parseStatement(sql);
    return 'SelectStmt' in tree ? readPostgres(tree.SelectStmt, sql) : undefined;
  }
  const parser = await import('@guanmingchiu/sqlparser-ts');
  await parser.init();
  try {
    return readMysql(Object.values(parser.parse(withStandIns(sql), 'mysql')[0] ?? {})[0], sql);
  } catch (error) {
    if (error instanceof parser.ParserError) return undefined;
    throw error;
  }
}

/** Every other token keeps its place. */
function withStandIns(sql: string): string {
  const tokens = tokenize(sql).filter(({ kind }) => kind !== 'comment');
  const edits = tokens.flatMap(({ start, end }, at) => {
    const text = standInFor(tokens, at)?.padEnd(end - start);
    return text === undefined ? [] : { start, end, text };
  });
  return rewrite(sql, edits).sql;
}
