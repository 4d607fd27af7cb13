import { type ProfiledSource, Source, type TableProfile } from '@toolyard/contracts';
import { type Session, statement } from '@toolyard/store';
import type { AnnotatedTable } from './annotations.js';
import { tablesOfSource } from './source-records.js';

const OF_WORKSPACE = statement(
  'SELECT id, name, dialect, description FROM sources WHERE workspace_id = $1 ORDER BY id',
  Source.pick({ id: true, name: true, dialect: true, description: true }),
);

/** All that the model may be told of a workspace's sources. It is the same for every caller. */
export async function profiledSources(session: Session, workspaceId: string): Promise<ProfiledSource[]> {
  const profiled: ProfiledSource[] = [];
  for (const source of await session.all(OF_WORKSPACE, [workspaceId])) {
    const tables = await tablesOfSource(session, source.id, { withProfiles: true });
    profiled.push({ ...source, tables: tables.filter(hasVisibleColumns).map(profileOf) });
  }
  return profiled;
}

export function hasVisibleColumns({ visible }: AnnotatedTable): boolean {
  return visible.columns.length > 0;
}

export function profileOf({ visible, definition, profile }: AnnotatedTable): TableProfile {
  const measured = new Map(profile?.map((column) => [column.name, column]));
  const labels = new Map(definition.columns.map((column) => [column.name, column.labels]));
  return {
    name: visible.name,
    schema: definition.name === definition.table ? undefined : definition.schema,
    description: visible.description,
    row_count: visible.row_count,
    columns: visible.columns.map(({ name, type, description }) => {
      const values = labels.get(name);
      return { ...measured.get(name), ...(values && { values, complete: true }), name, type, description };
    }),
    primary_key: visible.primary_key,
    joins: [...visible.foreign_keys, ...visible.joins],
  };
}
