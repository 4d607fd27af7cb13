import type { Rows } from '@toolyard/client';
import { ArrowDown, ArrowUp, Download } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useText } from '../text/index.js';
import { download } from '../ui/download.js';
import { ShowMore } from '../ui/feedback.js';
import { Cell } from './Cell.js';
import { cellText, decimalAligner, isNumericColumn, type Sort, sortRows, toCsv } from './cells.js';

/** More are rendered on request, so that a long conversation of wide results stays light. */
const CELLS_AT_A_TIME = 1000;

/** Counted from 0. */
export interface CellPlace {
  row: number;
  column: number;
}

interface Props extends Rows {
  /** Said after the number of rows. */
  note?: string;
  /** Only the first rows of something larger, which are not worth a download. */
  isSample?: boolean;
  /** Is highlighted, and scrolled into view. */
  marked?: CellPlace;
  /** More buttons for its foot. */
  children?: ReactNode;
}

function reveal(cell: HTMLElement | null): void {
  // A dialog around it has no size until it has opened.
  if (cell) requestAnimationFrame(() => cell.scrollIntoView({ block: 'center', inline: 'center' }));
}

export function Grid({ columns, rows, note, isSample, marked, children }: Props): ReactNode {
  const t = useText();
  const step = Math.max(10, Math.min(100, Math.floor(CELLS_AT_A_TIME / columns.length)));
  const [shown, setShown] = useState(step + (marked?.row ?? 0));
  const markedRow = marked && rows[marked.row];
  const [sort, setSort] = useState<Sort>();
  const sorted = useMemo(() => (sort ? sortRows(rows, sort) : rows), [rows, sort]);
  const aligners = useMemo(
    () =>
      columns.map((_name, column) =>
        isNumericColumn(rows, column) ? decimalAligner(rows, column) : undefined,
      ),
    [columns, rows],
  );
  const save = (): void =>
    download('result.csv', new Blob([toCsv({ columns, rows: sorted })], { type: 'text/csv' }));

  return (
    <div>
      <div
        className={columns.length <= 3 ? 'grid narrow' : 'grid'}
        role="group"
        aria-label={t.grid.label}
        tabIndex={0}
      >
        <table>
          <thead>
            <tr>
              {columns.map((name, column) => {
                const direction = sort?.column === column ? sort.direction : undefined;
                return (
                  <th key={column} className={aligners[column] && 'number'} aria-sort={direction}>
                    <button type="button" onClick={() => setSort(nextSort(column, direction))}>
                      {name}
                      {direction && (direction === 'ascending' ? <ArrowUp /> : <ArrowDown />)}
                    </button>
                  </th>
                );
              })}
            </tr>
          </thead>
          <tbody>
            {sorted.slice(0, shown).map((row, index) => (
              <tr key={index}>
                {row.map((value, column) => {
                  const cell = <Cell value={aligners[column]?.(value) ?? value} />;
                  return (
                    <td key={column} className={aligners[column] && 'number'} title={cellText(value)}>
                      {row === markedRow && column === marked?.column ? (
                        <mark ref={reveal}>{cell}</mark>
                      ) : (
                        cell
                      )}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div className="grid-footer">
        <span className="grow">{[t.common.rows(rows.length), note].filter(Boolean).join(' · ')}</span>
        <ShowMore onClick={shown < rows.length ? () => setShown(shown + step) : undefined} />
        {!isSample && (
          <button type="button" className="button quiet" onClick={save}>
            <Download />
            {t.grid.download('CSV')}
          </button>
        )}
        {children}
      </div>
    </div>
  );
}

function nextSort(column: number, direction: Sort['direction'] | undefined): Sort | undefined {
  if (direction === 'descending') return undefined;
  return { column, direction: direction ? 'descending' : 'ascending' };
}
