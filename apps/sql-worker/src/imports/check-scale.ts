import type { Column, ImportNotice, Table } from '@toolyard/contracts';
import { ApiError } from '@toolyard/platform';
import { type Scale, scaleIn } from '../table-files/notations/scales.js';
import type { TablePlan } from '../table-files/plan.js';

/**
 * The model knows a table's scale from its description and comments, which an append and a replace keep. So a file in
 * another scale is refused, and one that leaves its scale open gets a warning.
 */
export function checkScale(table: Table, plan: TablePlan): ImportNotice[] {
  const existing = new Map(table.columns.map((column) => [column.name, column]));
  const pairs = plan.columns.flatMap((column) => {
    const old = existing.get(column.name);
    if (!old || (column.type !== 'integer' && column.type !== 'numeric')) return [];
    return { name: column.name, ofTable: scaleOf(old, table), ofFile: scaleOf(column, plan) };
  });

  const clash = pairs.find(({ ofTable, ofFile }) => ofFile && ofFile.power !== (ofTable?.power ?? 0));
  if (clash) {
    const { name, ofTable, ofFile } = clash;
    throw new ApiError(
      422,
      'scale_mismatch',
      `The file's figures are in another scale than those of "${plan.name}": the file says "${ofFile?.words}", and the table ${ofTable ? `says "${ofTable.words}"` : 'names none'}. ` +
        `Convert the figures. If the file's scale is right for the whole table, first put it in the table's description, or in the comment of a column such as "${name}".`,
    );
  }
  const found = pairs.find(({ ofTable, ofFile }) => ofTable?.power && !ofFile)?.ofTable?.words;
  if (!found) return [];
  const message = `"${plan.name}" says "${found}" of its figures, and the file names no scale. Check that its figures are in the same one.`;
  return [{ code: 'scale_unstated', message, table: plan.name, found }];
}

function scaleOf(
  { comment }: Pick<Column, 'comment'>,
  { description }: { description?: string | null },
): Scale | undefined {
  return scaleIn(comment) ?? scaleIn(description);
}
