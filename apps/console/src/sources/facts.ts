import type { SourceTable } from '@toolyard/client';
import type { Texts } from '../text/index.js';

/** What is known of a table's size. */
export function sizeOf(
  { kind, row_count, row_secured }: Pick<SourceTable, 'kind' | 'row_count' | 'row_secured'>,
  t: Texts,
): string {
  return [
    kind === 'view' && t.sources.view,
    row_secured && t.sources.rowSecured,
    row_count !== null && t.sources.about(t.common.rows(row_count)),
  ]
    .filter(Boolean)
    .join(' · ');
}
