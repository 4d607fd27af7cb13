import type { SqlDialect } from '@toolyard/contracts';
import { parseStatement } from '../guard/parse-statement.js';
import { readMysql } from './read-mysql.js';
import { readPostgres } from './read-postgres.js';
import type { Query } from './syntax.js';

/** The parser doesn't know it. */
const WITH_ROLLUP = /\bwith\s+rollup\b/gi;

/** For a statement that has passed its guard. Undefined if it is no SELECT, or one that the parser can't read. */
export async function readQuery(sql: string, dialect: SqlDialect): Promise<Query | undefined> {
  if (dialect === 'PostgreSQL') {
    const { tree } = await parseStatement(sql);
    return 'SelectStmt' in tree ? readPostgres(tree.SelectStmt, sql) : undefined;
  }
  const parser = await import('@guanmingchiu/sqlparser-ts');
  await parser.init();
  try {
    const plain = sql.replaceAll(WITH_ROLLUP, (words) => words.replaceAll(/\S/g, ' '));
    return readMysql(Object.values(parser.parse(plain, 'mysql')[0] ?? {})[0], sql);
  } catch (error) {
    if (error instanceof parser.ParserError) return undefined;
    throw error;
  }
}
