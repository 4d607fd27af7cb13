import type { Settings } from '@toolyard/platform';
import { MYSQL_READ_ONLY, type MysqlConnection } from '@toolyard/sources';
import { rowBytes } from '@toolyard/tables';
import type { FieldPacket } from 'mysql2';
import { z } from 'zod';
import type { CappedRows, Caps } from '../../connections/capped-query.js';
import { mistake, SqlFailure, timeout } from '../../sql-failure.js';
import { READ_ONLY, type ReadRequest, type SourceRows, type SourceSession } from '../source-session.js';
import { Clock } from './clock.js';
import { type GuardedStatement, guardMysql } from './guard.js';
import { floatWarnings, hintFor } from './hints.js';
import { DIVISION_PLACES, mysqlRows, readerOf, type ValueReading } from './values.js';

/** Room for what the server sends besides rows. */
const OVERHEAD_BYTES = 1_000_000;
const MAX_RECURSIONS = 100_000;
const MAX_TEMPORARY_BYTES = 2 ** 30;
/** MySQL's default, which only a privileged login may set there. MariaDB's is 64. */
const MAX_WARNINGS = 1024;
const WARNINGS_SHOWN = 3;

/** Any login may switch READ ONLY off, with SET, START TRANSACTION or a compound statement. */
const STARTS_AS_QUERY = /^[\s(]*(select|with)\b/i;

/** MySQL's and MariaDB's. */
const TIMED_OUT = new Set([3024, 1969]);
const UNKNOWN_TIME_ZONE = 1298;
const SERVER_LEAVES = new Set([1053, 1927, 4031]);
/** A GROUP_CONCAT was cut, a value became NULL for its size, or a recursion was stopped early. */
const INCOMPLETE = new Set([1260, 1301, 1931, 4186]);

const ServerError = z.object({
  errno: z.int().positive(),
  sqlMessage: z.string(),
  fatal: z.literal(false).optional(),
});
const Warnings = z.array(z.object({ Level: z.string(), Code: z.int(), Message: z.string() }));

type Cells = (Buffer | null)[];
interface Received {
  fields: FieldPacket[];
  rows: Cells[];
}

/** READ ONLY, the zone and the row limit are set anew for each statement. */
export class MysqlSession implements SourceSession {
  private clock: Clock | undefined;

  private constructor(
    readonly connection: MysqlConnection,
    private readonly settings: Settings,
  ) {}

  static async open(connection: MysqlConnection, settings: Settings): Promise<MysqlSession> {
    await connection.setTimeout(settings.env.SQL_TIMEOUT_MS);
    const limits =
      connection.dialect === 'MariaDB'
        ? `max_recursive_iterations = ${MAX_RECURSIONS}, tmp_disk_table_size = ${MAX_TEMPORARY_BYTES},
           max_error_count = ${MAX_WARNINGS}`
        : `cte_max_recursion_depth = ${MAX_RECURSIONS}`;
    await connection.rows(
      `SET ${limits}, div_precision_increment = ${DIVISION_PLACES},
         sql_auto_is_null = 0, group_concat_max_len = ${settings.env.MAX_RESULT_MB * 1_000_000}`,
    );
    return new MysqlSession(connection, settings);
  }

  async read(request: ReadRequest): Promise<SourceRows> {
    const { foldsNames, dialect } = this.connection;
    const traits = { foldsNames, foldsCtes: foldsNames || dialect === 'MariaDB' };
    return this.run(await guardMysql(request.sql, request.tables, traits, request.caps.rows + 1), request);
  }

  /** The second layer: it writes nothing, whatever the statement is. */
  async run(guarded: GuardedStatement, { sql, caps, timezone }: ReadRequest): Promise<SourceRows> {
    const { route } = this.connection;
    if (!STARTS_AS_QUERY.test(guarded.sql)) throw mistake('sql_error', sql, { message: READ_ONLY });
    try {
      route.wire.expect(OVERHEAD_BYTES);
      // A function behind a view could have switched it off.
      await this.connection.rows(MYSQL_READ_ONLY);
      const clock = await this.prepare(timezone, caps);
      route.wire.expect(OVERHEAD_BYTES + caps.bytes);
      const reading = {
        roundsQuotients: roundsQuotients(guarded),
        offsetAt: (time: string) => clock.offsetAt(time),
      };
      const { fields, rows } = await this.receive(guarded.sql, caps, reading);
      const wasCutOff = route.wire.overflowed;
      const warnings = wasCutOff
        ? []
        : [
            ...(await this.serverWarnings(sql)),
            ...zoneWarnings(clock, guarded),
            ...floatWarnings(fields, rows),
          ];
      const bytes = rows.flat().reduce((sum, cell) => sum + (cell?.length ?? 0), 0);
      return { bytes, warnings, read: () => toRows({ fields, rows }, caps, reading, wasCutOff) };
    } catch (error) {
      throw this.diagnose(error, sql);
    }
  }

  private async prepare(timezone: string, caps: Caps): Promise<Clock> {
    const clock = new Clock(timezone);
    const isKnownToFail = this.clock?.zone === timezone && this.clock.fixedOffset !== undefined;
    const offsets = [clock.currentOffset, '+00:00'];
    for (const zone of timezone === 'UTC' || isKnownToFail ? offsets : [timezone, ...offsets]) {
      try {
        // MariaDB keeps the last statement's warnings, perhaps another caller's, until one reads a table.
        await this.connection.rows(
          'SET time_zone = ?, sql_select_limit = (SELECT ? FROM information_schema.engines LIMIT 1)',
          [zone, caps.rows + 1],
        );
        clock.fixedOffset = offsets.includes(zone) ? zone : undefined;
        break;
      } catch (error) {
        if (ServerError.safeParse(error).data?.errno !== UNKNOWN_TIME_ZONE) throw error;
      }
    }
    return (this.clock = clock);
  }

  /** Past the byte cap the wire is cut, and the rows so far are the result. */
  private receive(sql: string, caps: Caps, reading: ValueReading): Promise<Received> {
    const { client, route } = this.connection;
    const received: Received = { fields: [], rows: [] };
    let take = (row: Cells): void => {
      if (received.rows.length <= caps.rows) received.rows.push(row);
    };
    return new Promise((resolve, reject) => {
      const fail = (error: Error): void => {
        client.off('error', fail);
        if (route.wire.overflowed) resolve(received);
        else reject(error);
      };
      // A query without a callback is not told when its connection is lost.
      client.on('error', fail);
      client
        .query({ sql, rowsAsArray: true, typeCast: false })
        .on('fields', (fields: unknown) => {
          received.fields = fields as FieldPacket[];
          if (caps.sink) take = mysqlRows(caps.sink, received.fields, reading);
        })
        .on('result', (row: unknown) => take(row as Cells))
        .on('error', fail)
        .on('end', () => {
          client.off('error', fail);
          resolve(received);
        });
    });
  }

  /** Where PostgreSQL would fail, MySQL carries on with a guess and a warning. Those that change a figure fail here too. */
  private async serverWarnings(sql: string): Promise<string[]> {
    this.connection.route.wire.expect(OVERHEAD_BYTES);
    const all = Warnings.parse(await this.connection.rows(`SHOW WARNINGS LIMIT ${MAX_WARNINGS}`));
    const cut = all.find(({ Code }) => INCOMPLETE.has(Code));
    if (cut) throw mistake('sql_error', sql, { message: `The result would be incomplete: ${cut.Message}` });
    const coerced = all.find(({ Message }) => Message.startsWith('Truncated incorrect'));
    if (coerced) {
      throw mistake('sql_error', sql, {
        message: `The result would be wrong, because a value was forced into another type: ${coerced.Message}`,
        hint: 'Compare text with text in quotes, and keep what is no number or date out of sums and casts with CASE.',
      });
    }
    const messages = new Set(all.filter(({ Level }) => Level === 'Warning').map(({ Message }) => Message));
    return [...messages]
      .slice(0, WARNINGS_SHOWN)
      .map(
        (message) =>
          `The database warned: ${message}. Such a value counts as NULL, which aggregates and filters leave out.`,
      );
  }

  private diagnose(error: unknown, sql: string): unknown {
    if (error instanceof SqlFailure) return error;
    const refused = ServerError.safeParse(error).data;
    if (!refused || SERVER_LEAVES.has(refused.errno)) {
      this.connection.route.wire.cut();
      return error;
    }
    if (TIMED_OUT.has(refused.errno)) return timeout(this.settings.env.SQL_TIMEOUT_MS, 'was stopped');
    const hint = hintFor(refused.errno, sql);
    return mistake('sql_error', sql, { message: refused.sqlMessage, hint });
  }
}

function columnTypes({ reads }: GuardedStatement): string[] {
  return reads.flatMap(({ visible }) => visible.columns.map(({ type }) => type));
}

/** Where a table has decimals as long as a quotient's, the two can't be told apart, and every digit is kept. */
function roundsQuotients(statement: GuardedStatement): boolean {
  const scales = columnTypes(statement).map((type) => Number(/^decimal\(\d+,(\d+)/.exec(type)?.[1] ?? 0));
  return statement.divides && scales.every((scale) => scale < DIVISION_PLACES);
}

function zoneWarnings(clock: Clock, statement: GuardedStatement): string[] {
  if (!columnTypes(statement).some((type) => type.startsWith('timestamp')) || !clock.isApproximate) return [];
  return [
    `The server doesn't know the zone ${clock.zone}, so TIMESTAMP columns were read at ${clock.fixedOffset} all year round. A row near midnight may count towards the next or previous day.`,
  ];
}

function toRows(
  { fields, rows: cells }: Received,
  caps: Caps,
  reading: ValueReading,
  wasCutOff: boolean,
): CappedRows {
  const columns = fields.map(({ name }) => name);
  const readers = fields.map((field) => readerOf(field, reading));
  const rows: unknown[][] = [];
  let jsonBytes = 0;
  for (const raw of cells) {
    if (rows.length === caps.rows) return { columns, rows, cutBy: 'rows' };
    const row = raw.map((cell, at) => (cell === null ? null : readers[at]?.(cell)));
    jsonBytes += rowBytes(row);
    if (jsonBytes > caps.bytes) return { columns, rows, cutBy: 'bytes' };
    rows.push(row);
  }
  return { columns, rows, cutBy: wasCutOff ? 'bytes' : undefined };
}
