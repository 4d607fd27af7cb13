import { isFigure } from '../common/figures.js';
import { tableBlocks, textCell } from '../common/table.js';
import type { Place } from './places.js';
import type { Shape } from './shapes.js';

const MAX_LABEL_LENGTH = 80;

interface Label extends Place {
  shape: Shape;
  text: string;
}

/**
 * Makes a table of text boxes that stand in rows and columns, such as figures over their captions. A file lists
 * shapes in the order in which they were added, which may part a figure from its label.
 */
export function withGrids(shapes: Shape[], page: number): Shape[] {
  const grids: Label[][][] = [];
  let grid: Label[][] | undefined;
  for (const row of rowsOf(shapes.flatMap(labelOf))) {
    if (grid?.[0] && linesUp(row, grid[0])) grid.push(row);
    else grids.push((grid = [row]));
  }
  const replaced = new Map<Shape, Shape[]>();
  for (const rows of grids) {
    const [columns = []] = rows;
    const labels = rows.flat();
    if (columns.length < 2 || rows.length < 2 || !labels.some(({ text }) => isFigure(text))) continue;
    const cellsOf = (row: Label[]): string[] =>
      columns.map((column) => row.find((label) => overlap(label, column))?.text ?? '');
    const blocks = tableBlocks(rows.map((row) => ({ cells: cellsOf(row).map(textCell), page })));
    for (const [i, { shape }] of labels.entries()) replaced.set(shape, i === 0 ? [{ ...shape, blocks }] : []);
  }
  return shapes.flatMap((shape) => replaced.get(shape) ?? shape);
}

function labelOf(shape: Shape): Label[] {
  const { role, place, blocks } = shape;
  const text = blocks.length === 1 ? blocks[0]?.text : undefined;
  return !role && place && text && text.length <= MAX_LABEL_LENGTH ? [{ ...place, shape, text }] : [];
}

function rowsOf(labels: Label[]): Label[][] {
  const rows: Label[][] = [];
  for (const label of labels.sort((a, b) => a.top + a.bottom - b.top - b.bottom)) {
    const row = rows.at(-1);
    const isLevel = row?.every(
      (other) => (label.top + label.bottom) / 2 < other.bottom && !overlap(label, other),
    );
    if (row && isLevel) row.push(label);
    else rows.push([label]);
  }
  return rows.map((row) => row.sort((a, b) => a.left - b.left));
}

/** It has several labels, and each stands in a column of its own. */
function linesUp(row: Label[], columns: Label[]): boolean {
  const taken = row.map((label) => columns.filter((column) => overlap(label, column)));
  return (
    row.length > 1 && taken.every(({ length }) => length === 1) && new Set(taken.flat()).size === row.length
  );
}

function overlap(one: Place, other: Place): boolean {
  const middleOf = ({ left, right }: Place): number => (left + right) / 2;
  const holds = ({ left, right }: Place, x: number): boolean => left < x && x < right;
  return holds(one, middleOf(other)) || holds(other, middleOf(one));
}
