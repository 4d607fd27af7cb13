import type { Settings } from '@toolyard/platform';
import { refusal } from '../sql-failure.js';
import { resultCaps } from '../statements/result-caps.js';

/** A statement may build a value some times larger than a result, to take it apart or measure it. */
const VALUE_PER_RESULT = 4;
const LEAST_VALUE_LIMIT = 20e6;

export function maxValueBytes(settings: Settings): number {
  return Math.max(LEAST_VALUE_LIMIT, VALUE_PER_RESULT * resultCaps(settings).bytes);
}

export function checkLength(sql: string, { env }: Settings): void {
  if (sql.length > env.MAX_SQL_CHARS)
    throw refusal(`The statement is over the limit of ${env.MAX_SQL_CHARS} characters (MAX_SQL_CHARS).`);
}
