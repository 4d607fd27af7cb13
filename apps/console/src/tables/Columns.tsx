import type { ColumnType, Table } from '@toolyard/client';
import { type ReactNode, useState } from 'react';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { lookup } from '../text/lookup.js';
import { DescriptionInput } from './DescriptionInput.js';
import { EditDialog } from './EditDialog.js';
import { TypeSelect } from './TypeSelect.js';

export function Columns({ table }: { table: Table }): ReactNode {
  const t = useText();
  const mayWrite = useMay('table.write');
  const [change, setChange] = useState<{ name: string; type: ColumnType }>();
  return (
    <div className="grid columns" tabIndex={mayWrite ? undefined : 0}>
      <table>
        <thead>
          <tr>
            <th>{t.tables.column}</th>
            <th>{t.tables.type}</th>
            <th>{t.tables.description}</th>
          </tr>
        </thead>
        <tbody>
          {table.columns.map(({ name, type, comment, currency }) => (
            <tr key={name}>
              <td>
                <div className="row">
                  <code>{name}</code>
                  {table.primary_key.includes(name) && <span className="badge">{t.tables.key}</span>}
                  {currency && <span className="badge">{currency}</span>}
                </div>
              </td>
              <td>
                {mayWrite ? (
                  <TypeSelect column={name} value={type} onChange={(to) => setChange({ name, type: to })} />
                ) : (
                  (lookup(t.tables.types, type) ?? type)
                )}
              </td>
              <td>
                {mayWrite ? (
                  <DescriptionInput
                    tableId={table.id}
                    column={name}
                    label={t.tables.describeColumn(name)}
                    placeholder={t.tables.addDescription}
                    value={comment}
                  />
                ) : (
                  <span className="written">{comment}</span>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {change && (
        <EditDialog
          title={t.tables.changeType(change.name, t.tables.types[change.type])}
          tableId={table.id}
          changes={{ columns: [change] }}
          onClose={() => setChange(undefined)}
        >
          <p>{t.tables.changeTypeHint}</p>
        </EditDialog>
      )}
    </div>
  );
}
