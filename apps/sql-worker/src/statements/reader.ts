import { Injectable } from '@nestjs/common';
import type { Rows, Table } from '@toolyard/contracts';
import { Settings } from '@toolyard/platform';
import { tableReference } from '@toolyard/tables';
import type { CappedRows } from '../connections/capped-query.js';
import { type Caller, TenantPool } from '../connections/tenant-pool.js';
import { Guard } from '../guard/guard.js';
import { Diagnoser } from './diagnoser.js';
import { Pacer } from './pacer.js';
import { digitsOf } from './quotients.js';
import { resultCaps, tooLarge } from './result-caps.js';
import { sampleColumns } from './sample-columns.js';

const SAMPLE_ROWS = 3;
/** A smaller result is read within a few hundredths of a second, whatever it holds. */
const PACED_BYTES = 256 * 1024;

export interface QueryOutcome extends CappedRows {
  executionMs: number;
}

@Injectable()
export class Reader {
  private readonly pacer = new Pacer();

  constructor(
    private readonly guard: Guard,
    private readonly pool: TenantPool,
    private readonly diagnoser: Diagnoser,
    private readonly settings: Settings,
  ) {}

  async query(caller: Caller, sql: string, caps = resultCaps(this.settings)): Promise<QueryOutcome> {
    const { outputs, needsShortLengths } = await this.guard.checkRead(caller.actor.workspace_id, sql);
    const outcome = await this.pool.use({ ...caller, needsShortLengths }, 'read', async (connection) => {
      const started = performance.now();
      const { bytes, read } = await connection
        .read(sql, caps, (fields) => digitsOf(outputs, fields))
        .catch((error: unknown) => this.diagnoser.rethrow(error, caller.actor.workspace_id, sql));
      const executionMs = Math.round(performance.now() - started);
      // The connection is kept meanwhile, which bounds how many results wait in memory.
      const rows =
        bytes > PACED_BYTES ? await this.pacer.run(caller.actor.user_id, caller.signal, read) : read();
      return { ...rows, executionMs };
    });
    if (outcome.cutBy === 'bytes' && outcome.rows.length === 0) throw tooLarge(this.settings);
    return outcome;
  }

  async sample(caller: Caller, table: Table): Promise<Rows['rows']> {
    const from = tableReference(caller.actor.workspace_id, table.pg_table_name);
    const sql = `SELECT ${sampleColumns(table)} FROM ${from} LIMIT ${SAMPLE_ROWS}`;
    const { read } = await this.pool.use(caller, 'read', (connection) =>
      connection.read(sql, resultCaps(this.settings)),
    );
    return read().rows;
  }
}
