import type { ImportNotice, Table } from '@toolyard/contracts';
import { ApiError } from '@toolyard/platform';
import type { TablePlan } from '../table-files/plan.js';
import { isOtherCurrency } from './check-append.js';
import { checkScale } from './check-scale.js';

/** One import is one change of a table, so that its undo takes all of it back. */
export function checkNames(plans: TablePlan[]): void {
  const names = plans.map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated === undefined) return;
  const advice = 'Give them different names, or append them one at a time.';
  throw new ApiError(422, 'invalid_option', `Two of the file's tables would go to "${repeated}". ${advice}`);
}

/** What would break or mislead a query that was written for the old table. Another scale is refused. */
export function replaceWarnings(old: Table, plan: TablePlan): ImportNotice[] {
  const incoming = new Map(plan.columns.map((column) => [column.name, column]));
  const changes = old.columns.flatMap(({ name, type, currency }) => {
    const notice = (code: string, change: string, found?: string, result?: string): ImportNotice => ({
      code,
      message: `Column "${name}" of "${plan.name}" ${change}.`,
      table: plan.name,
      column: name,
      found,
      result,
    });
    const now = incoming.get(name);
    if (!now) return notice('column_gone', 'is gone: the file lacks it');
    const notices =
      now.type === type ? [] : [notice('type_changes', `was ${type} and is now ${now.type}`, type, now.type)];
    if (isOtherCurrency(currency, now.currency)) {
      notices.push(
        notice(
          'currency_changes',
          `had the currency ${currency} and now has ${now.currency}`,
          currency,
          now.currency,
        ),
      );
    }
    return notices;
  });
  return [...checkScale(old, plan), ...changes];
}
