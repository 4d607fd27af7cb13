import type { Table } from '@toolyard/client';
import { type ReactNode, useState } from 'react';
import { report, toast } from '../state/actions.js';
import { useText } from '../text/index.js';
import { chooseFiles } from '../ui/files.js';
import { Setting } from '../ui/layout.js';
import { Switch } from '../ui/Switch.js';
import { updateTable } from './catalogue.js';
import { DescriptionInput } from './DescriptionInput.js';
import { EditDialog } from './EditDialog.js';
import { importTables, TABLE_FILES } from './imports.js';

export function Settings({ table }: { table: Table }): ReactNode {
  const t = useText();
  const setReadOnly = (readOnly: boolean): void => {
    updateTable(table.id, { is_writable: !readOnly }).then(
      () => toast.set({ tone: 'success', message: t.tables.saved }),
      report,
    );
  };

  return (
    <ul className="card list settings">
      <li>
        <div className="field grow">
          <span>{t.tables.description}</span>
          <DescriptionInput
            tableId={table.id}
            label={t.tables.description}
            placeholder={t.tables.descriptionHint}
            value={table.description}
          />
        </div>
      </li>
      <Setting name={t.tables.fromFile} hint={t.tables.fromFileHint}>
        {(['append', 'replace'] as const).map((action) => (
          <button
            key={action}
            className="button"
            onClick={() =>
              chooseFiles((files) => importTables(files, { action, tableId: table.id }), TABLE_FILES)
            }
          >
            {t.tables[action]}
          </button>
        ))}
      </Setting>
      <Setting name={t.tables.primaryKey} hint={table.primary_key.join(', ') || t.tables.noKey}>
        <PrimaryKey table={table} />
      </Setting>
      <Setting name={t.tables.readOnly} hint={t.tables.readOnlyHint}>
        <Switch label={t.tables.readOnly} checked={!table.is_writable} onChange={setReadOnly} />
      </Setting>
    </ul>
  );
}

function PrimaryKey({ table }: { table: Table }): ReactNode {
  const t = useText();
  const [key, setKey] = useState<string[]>();
  return (
    <>
      <button className="button" onClick={() => setKey(table.primary_key)}>
        {t.tables.setKey}
      </button>
      {key && (
        <EditDialog
          title={t.tables.primaryKey}
          tableId={table.id}
          changes={{ primary_key: key }}
          onClose={() => setKey(undefined)}
        >
          <p>{t.tables.keyHint}</p>
          <div className="stack key-columns">
            {table.columns.map(({ name }) => (
              <label key={name} className="row">
                <input
                  type="checkbox"
                  checked={key.includes(name)}
                  onChange={({ target }) =>
                    setKey(target.checked ? [...key, name] : key.filter((part) => part !== name))
                  }
                />
                <code>{name}</code>
              </label>
            ))}
          </div>
        </EditDialog>
      )}
    </>
  );
}
