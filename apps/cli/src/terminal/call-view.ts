import type { CallState } from '@toolyard/client';
import { type JsonObject, Rows, textDifference, type ToolResult, WritePreview } from '@toolyard/contracts';
import { z } from 'zod';
import { counted, type Output, printable } from './output.js';
import { tableLines } from './table.js';

const SHOWN_ROWS = 25;
const SHORT_CHARS = 12;
const INDENT = '  ';

const Hints = z.array(z.string()).catch([]);

export function callLines(out: Output, { tool_name, arguments: input }: CallState): string[] {
  const { sql, ...others } = input;
  const hasSql = typeof sql === 'string';
  const rest = hasSql ? others : input;
  const summary = Object.keys(rest).length > 0 ? ` ${JSON.stringify(rest)}` : '';
  const heading = out.style('cyan', `→ ${tool_name}`) + out.style('dim', summary);
  return [heading, ...(hasSql ? indented(sql) : [])];
}

export function resultLines(out: Output, toolName: string, result: ToolResult): string[] {
  const hints = Hints.parse(result.hints).map((hint) => INDENT + out.style('yellow', `! ${hint}`));
  if (result.status === 'error') return [out.style('red', `✗ ${toolName}: ${result.message}`), ...hints];
  const heading = out.style('green', `✓ ${toolName}`) + out.style('dim', ` ${result.message}`);
  const rows = Rows.safeParse(result).data;
  return [heading, ...(rows ? rowLines(out, rows) : []), ...hints];
}

export function previewLines(out: Output, { tool_name, preview }: CallState): string[] {
  const write = WritePreview.safeParse(preview).data;
  if (!write) return [out.style('yellow', `? ${tool_name} needs approval`)];
  const images = (title: string, records: JsonObject[]): string[] => {
    const columns = Object.keys(records[0] ?? {});
    const rows = records.map((record) => columns.map((name) => record[name]));
    return rows.length === 0 ? [] : [out.style('dim', INDENT + title), ...rowLines(out, { columns, rows })];
  };
  return [
    out.style('yellow', `? ${tool_name} would change ${counted(write.affected_rows, 'row')}`),
    ...images('Before', write.before),
    ...images('After', write.after),
    ...longChanges(out, write),
  ];
}

/** A table cuts its cells, which can leave the old and the new text looking the same. */
function longChanges(out: Output, { before, after }: WritePreview): string[] {
  const side = (sign: string, text: string, other: string): string => {
    const { lead, changed, tail } = textDifference(text, other);
    return `${INDENT}${sign} ${printable(JSON.stringify(lead + changed + tail))}`;
  };
  return before.flatMap((row, index) =>
    Object.entries(row).flatMap(([name, old]) => {
      const now = after[index]?.[name];
      if (typeof old !== 'string' || typeof now !== 'string' || old === now) return [];
      if (Math.max(old.length, now.length) <= SHORT_CHARS) return [];
      return [
        out.style('dim', `${INDENT}Row ${index + 1}, ${name}`),
        side('-', old, now),
        side('+', now, old),
      ];
    }),
  );
}

function rowLines(out: Output, { columns, rows }: Rows): string[] {
  const lines = tableLines(columns, rows.slice(0, SHOWN_ROWS), out.columns - INDENT.length);
  const hidden = rows.length - SHOWN_ROWS;
  if (hidden > 0) lines.push(out.style('dim', `… and ${counted(hidden, 'more row')}`));
  return lines.map((line) => INDENT + line);
}

function indented(text: string): string[] {
  return printable(text.trim())
    .split('\n')
    .map((line) => INDENT + line);
}
