import { pipeline } from 'node:stream/promises';
import type { Column, ImportedTables, ImportNotice, ImportOptions, Table } from '@toolyard/contracts';
import { ApiError } from '@toolyard/platform';
import { Session } from '@toolyard/store';
import type { Fill, TableLoader } from '@toolyard/tables';
import { freeName } from '@toolyard/tables/text';
import pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import { scaleIn } from '../table-files/notations/scales.js';
import type { TablePlan } from '../table-files/plan.js';
import type { ReaderThread } from '../table-files/reader-thread.js';
import { checkAppend } from './check-append.js';
import { checkNames, replaceWarnings } from './check-targets.js';
import { repeatWarnings, sourceDigest } from './repeats.js';

/** Data exceptions, and limits such as the size of a row. */
const ROWS_AT_FAULT = /^(22|54)/;

interface Loading {
  client: pg.Client;
  loader: TableLoader;
  reader: ReaderThread;
  options: ImportOptions;
  workspaceId: string;
  filename: string;
  fileDigest: string;
}

/** Creates, replaces or extends a table for each plan, as `if_exists` says. */
export async function loadTables(
  loading: Loading,
  plans: TablePlan[],
): Promise<{ items: ImportedTables['items']; notices: ImportNotice[] }> {
  const { loader, options, workspaceId, filename, fileDigest } = loading;
  checkNames(plans);
  const existing = new Map(loader.tables.map((table) => [table.pg_table_name, table]));
  const clash = plans.find(({ name, ifExists }) => existing.has(name) && ifExists === 'error');
  if (clash) {
    const advice = 'Give this one another name, or set if_exists to replace, append or rename.';
    throw new ApiError(409, 'table_exists', `A table named "${clash.name}" exists. ${advice}`);
  }

  const taken = new Set([...existing.keys(), ...plans.map(({ name }) => name)]);
  const items: ImportedTables['items'] = [];
  const notices: ImportNotice[] = [];
  for (const plan of plans) {
    const source = { filename, digest: sourceDigest(fileDigest, plan), fill: copyRows(loading, plan) };
    const columns = plan.columns.map(({ name, type, comment, currency }): Column => ({
      name,
      type,
      nullable: true,
      comment,
      currency,
    }));
    const old = existing.get(plan.name);
    if (!old || plan.ifExists === 'rename') {
      const name = old ? freeName(plan.name, taken) : plan.name;
      taken.add(name);
      const names = {
        pg_table_name: name,
        display_name: old ? `${plan.displayName} (${name.split('_').at(-1)})` : plan.displayName,
      };
      const { is_writable = true } = options;
      const description = describe(options.description, plan);
      items.push(await loader.create({ ...names, description, is_writable, columns }, source));
    } else if (plan.ifExists === 'replace') {
      notices.push(...keptSettings(old, options), ...replaceWarnings(old, plan));
      items.push(await loader.replace(old, columns, source));
    } else {
      const append = checkAppend(old, plan);
      const repeats = await repeatWarnings(new Session(loading.client), workspaceId, old, plan, fileDigest);
      items.push({ ...(await loader.append(old, append.columns, source)), rows_added: plan.rowCount });
      notices.push(...repeats, ...keptSettings(old, options), ...append.notices);
    }
  }
  return { items, notices };
}

/** The user's description must not cost the table the scale that its file gives. */
function describe(given: string | null | undefined, { description: ofFile }: TablePlan): string | null {
  if (!given) return ofFile ?? given ?? null;
  return scaleIn(ofFile) && !scaleIn(given) ? `${given}\n${ofFile}` : given;
}

export function copyRows({ client, reader }: Pick<Loading, 'client' | 'reader'>, plan: TablePlan): Fill {
  return async (target) => {
    const columns = plan.columns.map(({ name }) => pg.escapeIdentifier(name));
    try {
      await pipeline(reader.rows(), client.query(copyFrom(`COPY ${target} (${columns.join()}) FROM STDIN`)));
      return plan.rowCount;
    } catch (error) {
      if (!(error instanceof pg.DatabaseError && ROWS_AT_FAULT.test(error.code ?? ''))) throw error;
      const advice = error.code === '54000' ? ' Split its columns over several tables.' : '';
      throw new ApiError(
        422,
        'rows_refused',
        `PostgreSQL can't store "${plan.name}": ${error.message}.${advice}`,
      );
    }
  };
}

export function keptSettings(old: Table, options: ImportOptions): ImportNotice[] {
  return (['description', 'is_writable'] as const)
    .filter((field) => options[field] !== undefined && options[field] !== old[field])
    .map((field) => ({
      code: 'setting_kept',
      message: `"${old.pg_table_name}" kept its ${field}. Edit the table to change it.`,
    }));
}
