import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  type ImportedTables,
  type ImportNotice,
  ImportOptions,
  type ImportPlan,
  type Table,
} from '@toolyard/contracts';
import { Settings } from '@toolyard/platform';
import { Database, FileStore, Session } from '@toolyard/store';
import { confirmEditor, StorageQuota, TableLoader, Tables, Tenants } from '@toolyard/tables';
import type { Claim } from '@toolyard/work';
import { z } from 'zod';
import type { TablePlan } from '../table-files/plan.js';
import { ReaderThread } from '../table-files/reader-thread.js';
import { checkAppend } from './check-append.js';
import { checkKeys, isKeyed, type Target } from './check-keys.js';
import { checkNames, replaceWarnings } from './check-targets.js';
import { inImportTransaction } from './import-transaction.js';
import { keptSettings, loadTables } from './load-tables.js';
import { estimatedBytes, previewTable } from './preview.js';
import { repeatWarnings } from './repeats.js';

export const Upload = z.object({
  filename: z.string(),
  size: z.int(),
  workspaceId: z.string(),
  options: ImportOptions,
});
export type Upload = z.infer<typeof Upload>;

/** Takes an upload from the file store, through the reader's thread, into its workspace's tables. */
@Injectable()
export class Importer {
  constructor(
    private readonly database: Database,
    private readonly files: FileStore,
    private readonly tables: Tables,
    private readonly tenants: Tenants,
    private readonly quota: StorageQuota,
    private readonly settings: Settings,
  ) {}

  /** `record` is the last step of the transaction that loads the tables. */
  async run(
    claim: Claim<Upload>,
    record: (transaction: Session, imported: ImportedTables) => Promise<void>,
  ): Promise<ImportedTables> {
    await this.tenants.ensure(claim.subject.workspaceId);
    const { reader, fileDigest } = await this.startReader(claim);
    try {
      const { plans, notices } = await reader.plans();
      claim.report(`Loading ${plans.reduce((sum, plan) => sum + plan.rowCount, 0)} rows.`, 0.5);
      return await inImportTransaction(this.database, claim, async (client) => {
        const editor = { user_id: claim.userId, workspace_id: claim.subject.workspaceId };
        const loader = await TableLoader.open(client, this.tenants, editor);
        this.checkTableCount(loader.tables, plans);
        const { subject } = claim;
        const { workspaceId } = subject;
        const loaded = await loadTables({ ...subject, client, loader, reader, fileDigest }, plans);
        const transaction = new Session(client);
        const warnings = [...notices, ...loaded.notices].map(({ message }) => message);
        warnings.push(...(await this.fitUndo(transaction, loader, workspaceId, loaded.items)));
        // A table can be much larger than its file, which still counts here and is about to go.
        if ((await this.quota.bytesLeft(workspaceId, transaction)) + subject.size < 0)
          throw this.quota.refusal();
        const imported = { items: loaded.items, warnings };
        await confirmEditor(transaction, editor);
        await record(transaction, imported);
        return imported;
      });
    } finally {
      await reader.close();
    }
  }

  /** A dry run: the plan that `run` would follow. */
  async preview(claim: Claim<Upload>): Promise<ImportPlan> {
    const { reader, fileDigest } = await this.startReader(claim);
    try {
      const { plans, notices, encoding = null, separator = null } = await reader.plans();
      checkNames(plans);
      const { workspaceId } = claim.subject;
      const existing = new Map(
        (await this.tables.all(workspaceId)).map((table) => [table.pg_table_name, table]),
      );
      this.checkTableCount([...existing.values()], plans);
      const targets = plans.map((plan) => ({
        plan,
        old: plan.ifExists === 'append' || plan.ifExists === 'replace' ? existing.get(plan.name) : undefined,
      }));
      const items = [];
      for (const { plan, old } of targets) {
        let repeated: boolean | undefined;
        if (old) notices.push(...keptSettings(old, claim.subject.options));
        if (old && plan.ifExists === 'replace') notices.push(...replaceWarnings(old, plan));
        if (old && plan.ifExists === 'append') {
          const append = checkAppend(old, plan);
          const repeats = await this.repeatsIn(workspaceId, old, plan, fileDigest);
          notices.push(...repeats, ...append.notices);
          repeated = repeats.length > 0;
        }
        items.push({ ...(await previewTable(this.database, plan, existing.has(plan.name))), repeated });
      }
      if (targets.some(isKeyed))
        await inImportTransaction(this.database, claim, (client) =>
          checkKeys(client, reader, workspaceId, targets),
        );
      notices.push(...(await this.roomForUndo(workspaceId, targets)));
      return { items, warnings: notices.map(({ message }) => message), notices, encoding, separator };
    } finally {
      await reader.close();
    }
  }

  private checkTableCount(tables: Table[], plans: TablePlan[]): void {
    const names = new Set(tables.map((table) => table.pg_table_name));
    const added = plans.filter(({ name, ifExists }) => ifExists === 'rename' || !names.has(name));
    this.quota.checkTables(tables.length, added.length);
  }

  /** What `fitUndo` is likely to find. An append stores its rows twice. */
  private async roomForUndo(workspaceId: string, targets: Target[]): Promise<ImportNotice[]> {
    if (!targets.some(({ old }) => old)) return [];
    const needed = targets.reduce(
      (sum, { plan, old }) => sum + estimatedBytes(plan) * (old && plan.ifExists === 'append' ? 2 : 1),
      0,
    );
    if ((await this.quota.bytesLeft(workspaceId)) >= needed) return [];
    const message =
      "It may not be possible to undo this import: the policy's storage_mb leaves little room for the rows that undo needs.";
    return [{ code: 'no_room_for_undo', message }];
  }

  /** Rows that are kept for undo must not use up the room that next month's file needs. */
  private async fitUndo(
    transaction: Session,
    loader: TableLoader,
    workspaceId: string,
    loaded: Table[],
  ): Promise<string[]> {
    const changed = loaded.filter(({ id }) => loader.tables.some((table) => table.id === id));
    if (changed.length === 0 || (await this.quota.bytesLeft(workspaceId, transaction)) >= 0) return [];
    for (const table of changed) await loader.giveUpUndo(table);
    return [
      "This import can't be undone: the policy's storage_mb leaves no room for the rows that undo needs.",
    ];
  }

  /** Outside the pool, because it reads the whole table. */
  private async repeatsIn(
    workspaceId: string,
    table: Table,
    plan: TablePlan,
    fileDigest: string,
  ): Promise<ImportNotice[]> {
    const client = await this.database.connect();
    try {
      return await repeatWarnings(new Session(client), workspaceId, table, plan, fileDigest);
    } finally {
      await client.end();
    }
  }

  private async startReader({
    subjectId,
    subject,
    signal,
  }: Claim<Upload>): Promise<{ reader: ReaderThread; fileDigest: string }> {
    const { filename, size, workspaceId, options } = subject;
    const bytes = new Uint8Array(size);
    const hash = createHash('sha256');
    let filled = 0;
    for await (const piece of this.files.read(subjectId)) {
      bytes.set(piece, filled);
      hash.update(piece);
      filled += piece.length;
    }

    const existing = await this.tables.all(workspaceId);
    const appendTo = new Map(
      existing.map((table) => [
        table.pg_table_name,
        new Map(table.columns.map(({ name, type }) => [name, type])),
      ]),
    );
    const maxUnzippedMb = this.settings.env.MAX_UNZIPPED_MB;
    const reader = new ReaderThread({ ...options, filename, bytes, appendTo, maxUnzippedMb }, signal);
    return { reader, fileDigest: hash.digest('hex') };
  }
}
