import { Injectable } from '@nestjs/common';
import { Settings, TransientError } from '@toolyard/platform';
import { isOutage, DEADLOCK } from '@toolyard/store';
import { keyViolation, Tables } from '@toolyard/tables';
import pg from 'pg';
import { dialectHint, quotedTextHint } from '../guard/other-dialects.js';
import { mistake, timeout } from '../sql-failure.js';
import { tableChoices } from '../table-search.js';

const QUERY_CANCELED = '57014';
const UNDEFINED_TABLE = '42P01';
/** Syntax errors, and unknown columns, types and operators. */
const NOT_UNDERSTOOD = /^42/;
/** Out of memory, and past `temp_file_limit`. */
const OUT_OF_ROOM = /^(53200|53400)$/;
const USE_LESS =
  'One statement may use only so much. Filter or aggregate earlier, and check that each join has a condition.';

/** Turns PostgreSQL's complaint about a model's statement into one that the model can act on. */
@Injectable()
export class Diagnoser {
  constructor(
    private readonly tables: Tables,
    private readonly settings: Settings,
  ) {}

  /** Always throws. An outage is no fault of the statement, and passes through as it is. */
  async rethrow(error: unknown, workspaceId: string, sql: string): Promise<never> {
    if (!(error instanceof pg.DatabaseError) || isOutage(error)) throw error;
    if (error.code === DEADLOCK)
      throw new TransientError('Another change held the same rows.', { cause: error });
    if (error.code === QUERY_CANCELED) throw timeout(this.settings.env.SQL_TIMEOUT_MS, 'was stopped');
    const diagnosis = {
      message: keyViolation(error) ?? error.message,
      hint: hintFor(error, sql),
      position: Number(error.position) || undefined,
    };
    // A wrong alias has the same code, and comes from another routine.
    if (error.code === UNDEFINED_TABLE && error.routine === 'parserOpenTable') {
      const hint = diagnosis.hint ?? tableChoices(await this.tables.all(workspaceId));
      throw mistake('sql_refused', sql, { ...diagnosis, hint });
    }
    throw mistake('sql_error', sql, diagnosis);
  }
}

export function hintFor({ code = '', hint, message }: pg.DatabaseError, sql: string): string | undefined {
  if (OUT_OF_ROOM.test(code)) return USE_LESS;
  if (!NOT_UNDERSTOOD.test(code)) return hint;
  return dialectHint(sql) ?? hint ?? quotedTextHint(message, sql);
}
