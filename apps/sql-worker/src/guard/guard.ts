import { Injectable } from '@nestjs/common';
import { Settings } from '@toolyard/platform';
import { Database, statement } from '@toolyard/store';
import { tenantSchema } from '@toolyard/tables';
import type { RangeVar } from 'libpg-query';
import { LRUCache } from 'lru-cache';
import { refusal } from '../sql-failure.js';
import { type Output, traceOutputs } from '../statements/quotients.js';
import { BuiltinNames, Builtins, BUILTINS_QUERY } from './builtins.js';
import { checkGrowth } from './growth/queries.js';
import { inspectTree } from './inspect-tree.js';
import { checkLength, maxValueBytes } from './limits.js';
import { parseStatement, type Target } from './parse-statement.js';

const BUILTINS = statement(BUILTINS_QUERY, BuiltinNames);

/** What a statement touches, whoever sends it. */
interface Footprint {
  reads: RangeVar[];
  /** Absent from a SELECT. */
  target?: Target;
  outputs: Output[];
  /** It gives `repeat`, `lpad` or `rpad` a length that only the server can check. */
  needsShortLengths: boolean;
}

/** The first of two layers around a model's SQL. The second is the tenant's own login. */
@Injectable()
export class Guard {
  private builtins: Builtins | undefined;
  private readonly footprints = new LRUCache<string, Footprint>({
    max: 1000,
    maxSize: 1_000_000,
    sizeCalculation: (_footprint, sql) => sql.length,
  });

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  async checkRead(
    workspaceId: string,
    sql: string,
  ): Promise<Pick<Footprint, 'outputs' | 'needsShortLengths'>> {
    const { reads, target, ...rest } = await this.footprintOf(sql);
    if (target) throw refusal('Only a SELECT can run here. To change rows, use modify_user_data.');
    for (const table of reads) checkOwn(workspaceId, table);
    return rest;
  }

  async checkWrite(workspaceId: string, sql: string): Promise<Target & Pick<Footprint, 'needsShortLengths'>> {
    const { reads, target, needsShortLengths } = await this.footprintOf(sql);
    if (!target) throw refusal('Only an INSERT, UPDATE or DELETE can run here. To read, use execute_sql.');
    for (const table of [target, ...reads]) checkOwn(workspaceId, table);
    return { ...target, needsShortLengths };
  }

  private async footprintOf(sql: string): Promise<Footprint> {
    checkLength(sql, this.settings);
    const known = this.footprints.get(sql);
    if (known) return known;

    const { tree, target } = await parseStatement(sql);
    this.builtins ??= new Builtins(await this.database.one(BUILTINS));
    const reads = inspectTree(tree, this.builtins);
    const growth = checkGrowth(tree, this.builtins, maxValueBytes(this.settings));
    const footprint = { reads, target, outputs: traceOutputs(tree), ...growth };
    this.footprints.set(sql, footprint);
    return footprint;
  }
}

/**
 * A bare name is looked up in `pg_catalog`, where every name starts with `pg_`, and then in the tenant's schema
 * alone. So this needs no list of the user's tables, which would cost a query or go stale.
 */
function checkOwn(workspaceId: string, { catalogname, schemaname, relname = '' }: RangeVar): void {
  const isOwn =
    schemaname === undefined ? !relname.startsWith('pg_') : schemaname === tenantSchema(workspaceId);
  if (isOwn && catalogname === undefined) return;
  const name = [catalogname, schemaname, relname].filter(Boolean).join('.');
  throw refusal(
    `${name} is not one of the user's tables, and other schemas and system catalogs are not allowed. ` +
      'Use a pg_table_name from inspect_tables, with no schema.',
  );
}
