import { jsonOf } from '@toolyard/platform';
import { type Digits, type ExportColumn, jsonNumber, jsonValues } from '@toolyard/tables';
import type { FieldPacket } from 'mysql2';
import type { RowSink } from '../../exports/whole-result.js';

/** Decimal places that a division adds. With the server's default of 4, 1 / 30000 is 0. */
export const DIVISION_PLACES = 16;

/** The protocol's column types. */
const INTEGERS = new Set([1, 2, 3, 8, 9, 13]);
const DECIMALS = new Set([0, 246]);
const FLOATS = new Set([4, 5]);
const [TIMESTAMP, DATE, TIME, DATETIME, YEAR, BIT, JSON_TYPE] = [7, 10, 11, 12, 13, 16, 245];
const BINARY_CHARSET = 63;
const [ZEROFILL_FLAG, BINARY_FLAG] = [64, 128];

/** The same values come out as from PostgreSQL's `double precision` and `json`. */
const readFloat = jsonValues.getTypeParser(701);
const readJson = jsonValues.getTypeParser(114);

export interface ValueReading {
  /** Long decimals are quotients, and not stored digits. */
  roundsQuotients: boolean;
  /** The offset of the session's clock when it showed this time, as RFC 3339 writes it. */
  offsetAt(clock: string): string;
}

/** From the server's own text, so that no digit passes through a double or a `Date`. */
export function readerOf(field: FieldPacket, reading: ValueReading): (cell: Buffer) => unknown {
  const { columnType: type = -1, characterSet } = field;
  const flags = Number(field.flags);
  const fromText = (read: (text: string) => unknown) => (cell: Buffer) => read(cell.toString());
  const asText = fromText((text) => text);

  // A postcode in a ZEROFILL column is shown with its zeros.
  if (INTEGERS.has(type)) return flags & ZEROFILL_FLAG && type !== YEAR ? asText : fromText(jsonNumber);
  if (DECIMALS.has(type)) return fromText((text) => jsonNumber(text, digitsOf(field, reading)));
  if (FLOATS.has(type)) return fromText(readFloat);
  if (type === DATETIME) return fromText(isoClock);
  if (type === TIMESTAMP)
    return fromText(
      (text) => isoClock(text) + (text.startsWith('0000') ? '' : reading.offsetAt(isoClock(text))),
    );
  if (type === DATE || type === TIME) return asText;
  // MariaDB sends a computed BIT, such as a MAX, as digits.
  if (type === BIT)
    return flags & BINARY_FLAG
      ? fromText(jsonNumber)
      : (cell) => jsonNumber(String(BigInt(`0x0${cell.toString('hex')}`)));
  if (type === JSON_TYPE || field.extendedFormat === 'json') return fromText(jsonOrText);
  return characterSet === BINARY_CHARSET ? (cell) => `0x${cell.toString('hex')}` : asText;
}

/** Opens the sink, and gives what passes a row on to it. */
export function mysqlRows(
  sink: RowSink,
  fields: FieldPacket[],
  reading: ValueReading,
): (cells: (Buffer | null)[]) => void {
  const columns = fields.map((field) => ({ name: field.name, ...exportedAs(field, reading) }));
  const spellings = fields.map((field, at): ((cell: Buffer) => string) => {
    if (columns[at]?.type !== 'text' && field.columnType !== BIT) return (cell) => cell.toString();
    const read = readerOf(field, reading);
    return (cell) => {
      const value = read(cell);
      return typeof value === 'string' ? value : jsonOf(value);
    };
  });
  sink.open(columns);
  return (cells) => sink.add(cells.map((cell, at) => (cell && spellings[at]?.(cell)) ?? null));
}

function exportedAs(field: FieldPacket, reading: ValueReading): Omit<ExportColumn, 'name'> {
  const { columnType: type = -1 } = field;
  const isPadded = Number(field.flags) & ZEROFILL_FLAG && type !== YEAR;
  if (type === BIT || (INTEGERS.has(type) && !isPadded)) return { type: 'integer' };
  if (FLOATS.has(type)) return { type: 'numeric', digits: 'rounded' };
  if (DECIMALS.has(type)) return { type: 'numeric', digits: digitsOf(field, reading) };
  if (type === DATE) return { type: 'date' };
  return { type: type === DATETIME ? 'timestamp' : 'text' };
}

function digitsOf({ decimals }: FieldPacket, { roundsQuotients }: ValueReading): Digits {
  return roundsQuotients && decimals >= DIVISION_PLACES ? 'rounded' : 'exact';
}

function isoClock(text: string): string {
  return text.replace(' ', 'T').replace(/(\.\d*[1-9])0+$|\.0+$/, '$1');
}

/** MariaDB's JSON is text, and need not be valid. */
function jsonOrText(text: string): unknown {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  return readJson(text);
}
