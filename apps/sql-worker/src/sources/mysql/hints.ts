import type { FieldPacket } from 'mysql2';

const FLOAT = 4;
const UNFIXED_DECIMALS = 31;
const SYNTAX_ERROR = 1064;
const NOT_GROUPED = new Set([1055, 1140, 1463]);

/** What the guard's parser takes and a server may not. */
const OTHER_DIALECTS: [RegExp, string][] = [
  [/\bnulls\s+(first|last)\b/i, 'There is no NULLS FIRST or LAST. Sort by value IS NULL, then by the value.'],
  [/\bilike\b/i, 'There is no ILIKE. Use LOWER(a) LIKE LOWER(b).'],
  [/\bfull\s+(outer\s+)?join\b/i, 'There is no FULL JOIN. Use a UNION of a LEFT and a RIGHT JOIN.'],
  [/\binterval\s+'\d+ *[a-z]/i, 'Write an interval as INTERVAL 7 DAY.'],
  [/->/, "MariaDB has no -> or ->>. Use JSON_VALUE(value, '$.path')."],
];

export function hintFor(errno: number, sql: string): string | undefined {
  if (NOT_GROUPED.has(errno))
    return 'List every selected column or expression in GROUP BY, as it is selected, or aggregate it.';
  return errno === SYNTAX_ERROR ? OTHER_DIALECTS.find(([pattern]) => pattern.test(sql))?.[1] : undefined;
}

/** The server sends six digits of a FLOAT that has no fixed number of decimals. */
export function floatWarnings(fields: FieldPacket[], rows: (Buffer | null)[][]): string[] {
  const fillsSixDigits = (cell: Buffer | null | undefined): boolean =>
    /[1-9](\.?\d){5}|e\+?\d/.test(cell?.toString() ?? '');
  return fields
    .filter(
      ({ columnType, decimals }, at) =>
        columnType === FLOAT && decimals >= UNFIXED_DECIMALS && rows.some((row) => fillsSixDigits(row[at])),
    )
    .map(
      ({ name }) =>
        `${name} is a FLOAT, which the server rounds to 6 digits. ROUND(value, 2) shows more of it.`,
    );
}
