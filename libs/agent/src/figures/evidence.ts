import type { Figure } from '@toolyard/contracts';
import { z } from 'zod';
import { findAmounts } from './amounts.js';
import { type DateParts, takeDates } from './dates.js';
import { type Decimal, decimalOf, shifted, toNumber } from './decimal.js';
import { spelledNumbers } from './number-words.js';
import { narrow } from './prose.js';
import { COLUMN_SCALES } from './wording.js';

export type Place = Pick<Figure, 'call_id' | 'row' | 'column' | 'citation'>;

export interface KnownAmount {
  value: Decimal;
  /** The same, for a first look. */
  roughly: number;
  /** Only a quantity is ever rounded. */
  kind: 'quantity' | 'year' | 'count';
  place: Place;
}

/** Far longer than any name of a thing. */
const LABEL_CHARS = 80;
const PLAIN_NUMBER = /^-?\d{1,60}(\.\d{1,60})?(e[+-]?\d{1,3})?$/;
export const YEAR = /^(19|20)\d\d$/;
const ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** These fields of a result tell of the call, and not of the data. */
const ABOUT_THE_CALL = new Set([
  'message',
  'sql',
  'hints',
  'cut',
  'execution_ms',
  'total_rows',
  'rows',
  'columns',
]);

const Shown = z.looseObject({
  status: z.string().optional(),
  columns: z.array(z.unknown()).catch([]),
  rows: z.array(z.array(z.unknown())).catch([]),
  total_rows: z.number().optional().catch(undefined),
  truncated: z.unknown().optional(),
  sql: z.string().catch(''),
});

/** What a figure may rest on: one result, one passage or one question. */
export class Evidence {
  readonly amounts: KnownAmount[] = [];
  readonly dates: { parts: DateParts; place: Place }[] = [];
  /** A result's short texts and years, in lower case, each with the rows that have it. */
  readonly labels = new Map<string, Set<number>>();

  /** The rows that have each whole number, which may be an id, in a result of several columns. */
  readonly keys = new Map<string, Set<number>>();

  static ofText(text: string, place: Place): Evidence {
    const evidence = new Evidence();
    evidence.addText(text, place);
    for (const value of spelledNumbers(text)) evidence.addAmount(decimalOf(String(value)), place);
    return evidence;
  }

  /** `shown` is the result as the model saw it, so rows that were cut are no evidence. */
  static ofResult(callId: string, shown: unknown): Evidence {
    const evidence = new Evidence();
    const result = Shown.safeParse(shown).data;
    if (!result || result.status === 'error') return evidence;

    const call = { call_id: callId };
    const scales = result.columns.map((name) => COLUMN_SCALES.find(([sign]) => sign.test(String(name)))?.[1]);
    for (const [row, cells] of result.rows.entries()) {
      for (const [column, cell] of cells.entries())
        evidence.addCell(cell, { ...call, row, column }, scales[column]);
      if (cells.length > 1) evidence.addKeys(cells, row);
    }
    // The length of a cut result is the limit. That of a lone figure, such as a count, is always 1.
    const isLoneFigure = result.total_rows === 1 && evidence.amounts.length > 0;
    if (result.total_rows !== undefined && !result.truncated && !isLoneFigure)
      evidence.addAmount(decimalOf(String(result.total_rows)), call, 'count');
    evidence.addPeriods(`${result.sql} ${result.columns.join(' ').replaceAll('_', ' ')}`, call);
    for (const [field, value] of Object.entries(result))
      if (!ABOUT_THE_CALL.has(field)) evidence.addValue(value, call);
    return evidence;
  }

  /** Dates and years alone. Any other number in a query is the model's own. */
  addPeriods(text: string, place: Place): this {
    for (const year of this.addDates(text, place).match(/(?<![\d.])(19|20)\d\d(?![\d.])/g) ?? [])
      this.addAmount(decimalOf(year), place, 'year');
    return this;
  }

  private addKeys(cells: unknown[], row: number): void {
    for (const key of cells.map(String))
      if (/^\d+$/.test(key)) this.keys.set(key, (this.keys.get(key) ?? new Set()).add(row));
  }

  private addCell(cell: unknown, place: Place & { row: number }, scale: number | undefined): void {
    const before = this.amounts.length;
    this.addValue(cell, place);
    if (scale)
      for (const { value } of this.amounts.slice(before)) this.addAmount(shifted(value, scale), place);
    const label =
      typeof cell === 'string' || typeof cell === 'number' ? String(cell).trim().toLowerCase() : '';
    const isLabel = label && label.length <= LABEL_CHARS && (YEAR.test(label) || !PLAIN_NUMBER.test(label));
    if (isLabel) this.labels.set(label, (this.labels.get(label) ?? new Set()).add(place.row));
  }

  private addValue(value: unknown, place: Place): void {
    if (typeof value === 'object' && value !== null) {
      if (Array.isArray(value)) this.addAmount(decimalOf(String(value.length)), place, 'count');
      for (const inner of Object.values(value)) this.addValue(inner, place);
    } else if (typeof value === 'number' || typeof value === 'string') {
      const text = String(value);
      if (PLAIN_NUMBER.test(text)) this.addAmount(decimalOf(text), place);
      else if (!ID.test(text)) this.addText(text, place);
    }
  }

  private addText(text: string, place: Place): void {
    if (!/[\d０-９]/.test(text)) return;
    for (const { digits, shifts, isNegative } of findAmounts(this.addDates(narrow(text), place))) {
      const signed = isNegative ? { ...digits, units: -digits.units } : digits;
      for (const shift of shifts) this.addAmount(shifted(signed, shift), place);
    }
  }

  /** Gives the rest of the text. */
  private addDates(text: string, place: Place): string {
    const { dates, rest } = takeDates(text);
    for (const parts of dates.flatMap(({ readings }) => readings)) {
      this.dates.push({ parts, place });
      if (parts.year) this.addAmount(decimalOf(String(parts.year)), place, 'year');
    }
    return rest;
  }

  private addAmount(value: Decimal, place: Place, kind: KnownAmount['kind'] = 'quantity'): void {
    this.amounts.push({ value, roughly: toNumber(value), kind, place });
  }
}
