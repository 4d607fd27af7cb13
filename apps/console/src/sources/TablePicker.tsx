import type { Source, SourceTest } from '@toolyard/client';
import { type ReactNode, useState } from 'react';
import useSWR from 'swr';
import { refresh } from '../state/queries.js';
import { api } from '../state/session.js';
import { useText } from '../text/index.js';
import { Explanation } from '../ui/Explanation.js';
import { Notice, Skeleton } from '../ui/feedback.js';
import { FormDialog } from '../ui/FormDialog.js';
import { Subset } from '../ui/Subset.js';
import { sizeOf } from './facts.js';

interface Props {
  tables: SourceTest['tables'];
  value: string[] | null;
  onChange: (value: string[] | null) => void;
}

export function TablePicker({ tables, ...choice }: Props): ReactNode {
  const t = useText();
  const options = tables.map((table) => ({ value: table.name, label: table.name, fact: sizeOf(table, t) }));
  return <Subset label={t.sources.readable} allHint={t.sources.allTables} options={options} {...choice} />;
}

/** Changes which tables of a connected source can be read. */
export function TablesDialog({ source, onClose }: { source: Source; onClose: () => void }): ReactNode {
  const t = useText();
  const { data, error } = useSWR<SourceTest, unknown>(
    ['source test', source.id],
    () => api.sources.retest(source.id),
    {
      revalidateOnFocus: false,
    },
  );
  const tables = data?.tables.filter(({ schema }) => source.schemas?.includes(schema) ?? true);
  const [picked, setPicked] = useState(source.tables);
  // One that was chosen may have been dropped since.
  const chosen = picked && picked.filter((name) => tables?.some((each) => each.name === name));
  const save = async (): Promise<void> => {
    await api.sources.update(source.id, { tables: chosen });
    refresh('sources');
  };

  return (
    <FormDialog
      wide
      title={t.sources.chooseTables}
      disabled={!tables || chosen?.length === 0}
      onSubmit={save}
      onClose={onClose}
    >
      {tables && <TablePicker tables={tables} value={chosen} onChange={setPicked} />}
      {!tables && !error && <Skeleton />}
      {!!error && (
        <Notice tone="danger">
          <Explanation error={error} />
        </Notice>
      )}
    </FormDialog>
  );
}
