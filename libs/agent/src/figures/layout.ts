// Where a figure stands in an answer's Markdown.

export interface Span {
  start: number;
  end: number;
}

export interface TableCell {
  own: Span;
  /** Its line's cells. */
  row: Span[];
  /** Its column's. Undefined in the line of headings. */
  heading: Span | undefined;
  /** Of its line, from 1. */
  ordinal: number;
}

interface Line extends Span {
  cells?: Span[];
  headings?: Span[];
  ordinal?: number;
  /** The heading or outer item that a list's item stands under. */
  parent?: Line | undefined;
}

const ITEM = /^([ \t]*)(?:[-*+•]\s|\d+[.)、])/;
const RULE = /^[ \t]*\|[-:| ]+$/;

function cellsOf(line: string, offset: number): Span[] {
  return Array.from(line.matchAll(/(?<=\|)(?:\\.|[^|\\])*/g), ({ 0: cell, index }) => ({
    start: offset + index,
    end: offset + index + cell.length,
  }));
}

export class Layout {
  private readonly lines: Line[] = [];

  constructor(readonly text: string) {
    let outer: { line: Line; depth: number }[] = [];
    for (const { 0: written, index: start } of text.matchAll(/[^\n]+/g)) {
      const line: Line = { start, end: start + written.length };
      const previous = this.lines.at(-1);
      if (/^[ \t]*\|/.test(written)) {
        line.cells = cellsOf(written, start);
        if (RULE.test(written.trimEnd())) Object.assign(line, { headings: previous?.cells, ordinal: 0 });
        else if (previous?.headings && previous.end + 1 === start)
          Object.assign(line, { headings: previous.headings, ordinal: (previous.ordinal ?? 0) + 1 });
      }
      const depth = ITEM.exec(written)?.[1]?.length ?? -1;
      outer = outer.filter((each) => each.depth < depth);
      line.parent = outer.at(-1)?.line;
      outer.push({ line, depth });
      this.lines.push(line);
    }
  }

  textOf(span: Span | undefined): string {
    return span ? this.text.slice(span.start, span.end) : '';
  }

  lineAt(offset: number): Span & { parent?: Span | undefined } {
    return this.find(offset);
  }

  cellAt(offset: number): TableCell | undefined {
    const { cells, headings, ordinal = 0 } = this.find(offset);
    const own = cells?.find(({ end }) => offset < end);
    return cells && own && { own, row: cells, heading: headings?.[cells.indexOf(own)], ordinal };
  }

  private find(offset: number): Line {
    return this.lines.find(({ end }) => offset < end) ?? { start: offset, end: offset };
  }
}
