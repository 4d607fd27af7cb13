import type { SourceTable } from '@toolyard/client';
import { type ReactNode, useState } from 'react';
import { refresh } from '../state/queries.js';
import { api } from '../state/session.js';
import { useText } from '../text/index.js';
import { Field } from '../ui/Field.js';
import { FormDialog } from '../ui/FormDialog.js';

interface ColumnEdit {
  description?: string;
  hidden?: boolean;
}

interface Props {
  sourceId: string;
  table: SourceTable;
  onClose: () => void;
}

/** An emptied field brings back the database's own comment. */
function stored(text: string | undefined): string | null | undefined {
  return text === undefined ? undefined : text.trim() || null;
}

export function DescribeDialog({ sourceId, table, onClose }: Props): ReactNode {
  const t = useText();
  const [description, setDescription] = useState<string>();
  const [edits, setEdits] = useState(new Map<string, ColumnEdit>());
  const edit = (name: string, change: ColumnEdit): void =>
    setEdits(new Map(edits).set(name, { ...edits.get(name), ...change }));
  const save = async (): Promise<void> => {
    await api.sources.updateTable(sourceId, table.name, {
      description: stored(description),
      columns: [...edits].map(([name, each]) => ({
        name,
        hidden: each.hidden,
        description: stored(each.description),
      })),
    });
    refresh('sources');
  };

  return (
    <FormDialog wide title={t.common.editNamed(table.name)} onSubmit={save} onClose={onClose}>
      <Field
        label={t.common.description}
        hint={t.tables.descriptionHint}
        rows={2}
        value={description ?? table.description ?? ''}
        onChange={setDescription}
      />
      <div className="field">
        <span>{t.tables.columns}</span>
        <p className="muted">{t.sources.hideHint}</p>
      </div>
      <ul className="column-edits">
        {table.columns.map((column) => {
          const { name, description, hidden } = { ...column, ...edits.get(column.name) };
          return (
            <li key={name}>
              <code>{name}</code>
              <input
                className="input"
                aria-label={t.tables.describeColumn(name)}
                placeholder={t.tables.addDescription}
                value={description ?? ''}
                onChange={({ target }) => edit(name, { description: target.value })}
              />
              <label className="row muted">
                <input
                  type="checkbox"
                  aria-label={t.sources.hideNamed(name)}
                  checked={hidden}
                  onChange={({ target }) => edit(name, { hidden: target.checked })}
                />
                {t.sources.hide}
              </label>
            </li>
          );
        })}
      </ul>
    </FormDialog>
  );
}
