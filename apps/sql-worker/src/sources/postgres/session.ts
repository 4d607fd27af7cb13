import type { Settings } from '@toolyard/platform';
import type { PostgresConnection } from '@toolyard/sources';
import { isOutage } from '@toolyard/store';
import pg from 'pg';
import { z } from 'zod';
import { CappedQuery } from '../../connections/capped-query.js';
import { TimeZones, ZONE_NAMES_QUERY } from '../../connections/time-zones.js';
import { maxValueBytes } from '../../guard/limits.js';
import { mistake, SqlFailure, timeout } from '../../sql-failure.js';
import { hintFor } from '../../statements/diagnoser.js';
import { digitsOf } from '../../statements/quotients.js';
import {
  CatalogueOutdated,
  type ReadRequest,
  type SourceRows,
  type SourceSession,
} from '../source-session.js';
import { SourceFunctions } from './functions.js';
import { type GuardedStatement, guardPostgres, quotePostgres } from './guard.js';
import { checkRowSecurity, rowSecurityWarnings } from './row-security.js';

const QUERY_CANCELED = '57014';
const CATALOGUE_BYTES = 16_000_000;
/** So that a function which the database gains is soon known to the guard. */
const FUNCTIONS_MAX_AGE_MS = 60_000;

/** The database or the login may have other defaults, with which values would be misread. */
const FIXED_SETTINGS = [
  'DateStyle = ISO, MDY',
  'IntervalStyle = postgres',
  'extra_float_digits = 3',
  'bytea_output = hex',
  // Otherwise the server would end strings at other places than the guard's parser does.
  'standard_conforming_strings = on',
  'row_security = on',
  // Compiling can take seconds, and no timeout interrupts it.
  'jit = off',
];

const Named = z.array(z.object({ name: z.string() }));

/** Every setting is local to a statement's own read-only transaction, so the next caller inherits none. */
export class PostgresSession implements SourceSession {
  private functionsReadAt = performance.now();
  private zones: TimeZones | undefined;

  private constructor(
    readonly connection: PostgresConnection,
    private functions: SourceFunctions,
    private readonly settings: Settings,
  ) {}

  static async open(connection: PostgresConnection, settings: Settings): Promise<PostgresSession> {
    connection.route.wire.expect(CATALOGUE_BYTES);
    return new PostgresSession(connection, await SourceFunctions.read(connection), settings);
  }

  async read(request: ReadRequest): Promise<SourceRows> {
    this.connection.route.wire.expect(CATALOGUE_BYTES);
    const functions = await this.currentFunctions().catch((error: unknown) => {
      this.connection.route.wire.cut();
      throw error;
    });
    const guarded = await guardPostgres(request.sql, request.tables, functions, maxValueBytes(this.settings));
    return this.run(guarded, request);
  }

  /** The second layer: it writes nothing, whatever the statement is. */
  async run(guarded: GuardedStatement, request: ReadRequest): Promise<SourceRows> {
    const { sql, caps, sessionSettings } = request;
    const { client, route } = this.connection;
    const { outputs, reads } = guarded;
    route.wire.expect(CATALOGUE_BYTES + caps.bytes);
    try {
      await checkRowSecurity(this.connection, reads, sessionSettings.length > 0);
      const query = new CappedQuery(guarded.sql, caps, {
        before: ['BEGIN READ ONLY', ...(await this.localSettings(request))],
        after: ['ROLLBACK'],
        digitsOf: (fields) => digitsOf(outputs, fields),
      });
      return { ...(await client.query(query).result), warnings: rowSecurityWarnings(reads) };
    } catch (error) {
      if (error instanceof SqlFailure || error instanceof CatalogueOutdated) throw error;
      if (!(error instanceof pg.DatabaseError) || isOutage(error)) {
        route.wire.cut();
        throw error;
      }
      await client.query('ROLLBACK').catch(() => route.wire.cut());
      throw this.diagnose(error, sql, guarded);
    }
  }

  private async currentFunctions(): Promise<SourceFunctions> {
    if (performance.now() - this.functionsReadAt > FUNCTIONS_MAX_AGE_MS) {
      this.functions = await SourceFunctions.read(this.connection);
      this.functionsReadAt = performance.now();
    }
    return this.functions;
  }

  private async localSettings({ timezone, sessionSettings }: ReadRequest): Promise<string[]> {
    if (timezone !== 'UTC')
      this.zones ??= new TimeZones(
        Named.parse(await this.connection.rows(ZONE_NAMES_QUERY)).map(({ name }) => name),
      );
    const zone = timezone === 'UTC' ? timezone : (this.zones?.settingFor(timezone) ?? timezone);
    return [
      ...FIXED_SETTINGS,
      `statement_timeout = ${this.settings.env.SQL_TIMEOUT_MS}`,
      `search_path = ${this.functions.searchPath}`,
      `TimeZone = ${pg.escapeLiteral(zone)}`,
      ...sessionSettings.map(
        ([name, value]) => `${name.split('.').map(quotePostgres).join('.')} = ${pg.escapeLiteral(value)}`,
      ),
    ].map((setting) => `SET LOCAL ${setting}`);
  }

  private diagnose(error: pg.DatabaseError, sql: string, guarded: GuardedStatement): SqlFailure {
    if (error.code === QUERY_CANCELED) return timeout(this.settings.env.SQL_TIMEOUT_MS, 'was stopped');
    let position: number | undefined;
    if (error.position) {
      // The server counts characters, from 1.
      const offset = Array.from(guarded.sql)
        .slice(0, Number(error.position) - 1)
        .join('').length;
      position = Array.from(sql.slice(0, guarded.originOf(offset))).length + 1;
    }
    return mistake('sql_error', sql, { message: error.message, hint: hintFor(error, sql), position });
  }
}
