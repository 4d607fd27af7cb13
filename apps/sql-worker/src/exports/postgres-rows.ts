import type { ColumnType } from '@toolyard/contracts';
import type { Digits, TextRow } from '@toolyard/tables';
import pg, { type FieldDef } from 'pg';
import type { RowSink } from './whole-result.js';

const { BOOL, INT2, INT4, INT8, FLOAT4, FLOAT8, NUMERIC, DATE, TIMESTAMP } = pg.types.builtins;
const FLOATS = new Set<number>([FLOAT4, FLOAT8]);

/** Any other is text. That includes a time with a zone, for which a spreadsheet has no type. */
const TYPES = new Map<number, ColumnType>([
  [BOOL, 'boolean'],
  [INT2, 'integer'],
  [INT4, 'integer'],
  [INT8, 'integer'],
  [FLOAT4, 'numeric'],
  [FLOAT8, 'numeric'],
  [NUMERIC, 'numeric'],
  [DATE, 'date'],
  [TIMESTAMP, 'timestamp'],
]);

/** Opens the sink, and gives what passes a row on to it. */
export function postgresRows(sink: RowSink, fields: FieldDef[], digits?: Digits[]): (row: TextRow) => void {
  const columns = fields.map(({ name, dataTypeID }, at) => ({
    name,
    type: TYPES.get(dataTypeID) ?? 'text',
    digits: FLOATS.has(dataTypeID) ? 'rounded' : digits?.[at],
  }));
  sink.open(columns);
  return (row) =>
    sink.add(row.map((text, at) => (text && columns[at]?.type === 'boolean' ? String(text === 't') : text)));
}
