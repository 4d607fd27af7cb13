import type { ColumnType } from '@toolyard/contracts';
import pg from 'pg';

export const PG_TYPES: Record<ColumnType, string> = {
  text: 'text',
  integer: 'bigint',
  numeric: 'numeric',
  boolean: 'boolean',
  date: 'date',
  timestamp: 'timestamp',
};

/** Needs no quotes. `tenant_api.may_write` spells it the same way. */
export function tenantSchema(workspaceId: string): string {
  return `tenant_${workspaceId.replaceAll('-', '')}`;
}

export function tableReference(workspaceId: string, pgTableName: string): string {
  return `${tenantSchema(workspaceId)}.${pg.escapeIdentifier(pgTableName)}`;
}
