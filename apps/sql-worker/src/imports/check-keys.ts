import type { Table } from '@toolyard/contracts';
import { Session } from '@toolyard/store';
import {
  PG_TYPES,
  refuseKeyViolation,
  requireKeyColumns,
  setPrimaryKey,
  tableReference,
} from '@toolyard/tables';
import pg from 'pg';
import type { TablePlan } from '../table-files/plan.js';
import type { ReaderThread } from '../table-files/reader-thread.js';
import { copyRows } from './load-tables.js';

const TRIAL = 'pg_temp."Trial"';

/** A table of a file, and the one that it is appended to or replaces. */
export interface Target {
  plan: TablePlan;
  old?: Table;
}

export function isKeyed({ old }: Target): boolean {
  return old !== undefined && old.primary_key.length > 0;
}

/** For a dry run: refuses rows that break a primary key. They load into a temporary table, so no query waits. */
export async function checkKeys(
  client: pg.Client,
  reader: ReaderThread,
  workspaceId: string,
  targets: Target[],
): Promise<void> {
  for (const { plan, old } of targets.slice(0, targets.findLastIndex(isKeyed) + 1)) {
    if (!old?.primary_key.length) {
      await reader.skipRows();
      continue;
    }
    const key = old.primary_key;
    const outcome = `The file's rows don't fit "${old.pg_table_name}".`;
    requireKeyColumns(plan.columns, key, 422, outcome);
    const definitions = plan.columns.map(
      ({ name, type }) => `${pg.escapeIdentifier(name)} ${PG_TYPES[type]}`,
    );
    await client.query(`CREATE TABLE ${TRIAL} (${definitions.join()})`);
    await copyRows({ client, reader }, plan)(TRIAL);
    if (plan.ifExists === 'append') {
      const names = key.map(pg.escapeIdentifier).join();
      await client.query(
        `INSERT INTO ${TRIAL} (${names})
         SELECT ${names} FROM ${TRIAL} JOIN ${tableReference(workspaceId, old.pg_table_name)} stored USING (${names}) LIMIT 1`,
      );
    }
    await setPrimaryKey(new Session(client), TRIAL, key).catch(refuseKeyViolation(422, outcome));
    await client.query(`DROP TABLE ${TRIAL}`);
  }
}
