/** Offsets in the model's statement. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** A statement as it is sent. */
export interface Rewritten {
  sql: string;
  /** Where an offset in it was in the model's statement. */
  originOf(offset: number): number;
}

export function rewrite(original: string, unordered: Edit[]): Rewritten {
  const edits = unordered.toSorted((a, b) => a.start - b.start || a.end - b.end);
  let sql = '';
  let copied = 0;
  for (const { start, end, text } of edits) {
    if (start < copied) throw new Error('Two edits of a statement overlap.');
    sql += original.slice(copied, start) + text;
    copied = end;
  }
  return {
    sql: sql + original.slice(copied),
    originOf(offset) {
      let shift = 0;
      for (const { start, end, text } of edits) {
        if (offset - shift < start) break;
        if (offset - shift < start + text.length) return start;
        shift += text.length - (end - start);
      }
      return offset - shift;
    },
  };
}

/**
 * What stands in a statement in place of a table with hidden columns. The server then knows of no others, so no
 * `*`, whole-row value or filter can reach them.
 */
export function visiblePart(reference: string, quotedColumns: string[], ending = ''): string {
  return `(SELECT ${quotedColumns.map((column) => `t.${column}`).join(', ')} FROM ${reference} t${ending})`;
}
