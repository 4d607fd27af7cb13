import './sources.css';
import type { Source, SourceTable } from '@toolyard/client';
import { Database, Pencil, RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { GonePage } from '../app/GonePage.js';
import { PageHeader } from '../app/PageHeader.js';
import { toast, useAction } from '../state/actions.js';
import { everyPage, nullIfGone, refresh, useQuery } from '../state/queries.js';
import { links } from '../state/route.js';
import { api } from '../state/session.js';
import { useMay } from '../state/workspace.js';
import { formatTime } from '../text/format.js';
import { useText } from '../text/index.js';
import { DeleteButton } from '../ui/DeleteButton.js';
import { Explanation } from '../ui/Explanation.js';
import { Notice, Pending, ShowMore, Spinner } from '../ui/feedback.js';
import { IconButton } from '../ui/IconButton.js';
import { Facts, Section } from '../ui/layout.js';
import { matches, SearchField } from '../ui/SearchField.js';
import { ConnectDialog } from './ConnectDialog.js';
import { settingsText } from './connection.js';
import { sizeOf } from './facts.js';
import { SourceTableView } from './SourceTableView.js';
import { TablesDialog } from './TablePicker.js';
import { Warnings } from './Warnings.js';

const TABLES_SHOWN = 100;

export default function SourcePage({ id, table }: { id: string; table?: string }): ReactNode {
  const t = useText();
  const { data: source, error } = useQuery(['sources', id], () => api.sources.get(id).catch(nullIfGone));
  const tables = useQuery(['sources', id, 'tables'], () => everyPage((page) => api.sources.tables(id, page)));
  // Kept here, so that it is still there after a look at a table.
  const [typed, setTyped] = useState('');

  if (source === null) return <GonePage icon={Database} words={t.sources} list={links.sources} />;
  if (!source || !tables.data) {
    return (
      <>
        <PageHeader title={source?.name ?? t.sources.title} />
        <Pending error={error ?? tables.error} />
      </>
    );
  }
  if (table) return <SourceTableView key={table} source={source} tables={tables.data} name={table} />;

  return (
    <>
      <PageHeader title={source.name}>
        <Actions source={source} />
      </PageHeader>
      <div className="scroll">
        <div className="column">
          <div className="stack">
            {source.description && <p className="written">{source.description}</p>}
            <Facts
              rows={[
                [t.sources.database, source.dialect],
                [t.sources.url, source.address],
                [t.sources.schemas, source.schemas?.join(', ')],
                [t.sources.settings, settingsText(source.session_settings)],
                [t.sources.refreshed, formatTime(source.refreshed_at, t.locale)],
              ]}
            />
            {source.refresh_error && (
              <Notice tone="danger">
                <Explanation error={{ code: 'refresh_failed', message: source.refresh_error }} />
              </Notice>
            )}
            <Warnings warnings={source.warnings} />
          </div>
          <TableList source={source} tables={tables.data} typed={typed} onType={setTyped} />
        </div>
      </div>
    </>
  );
}

function Actions({ source }: { source: Source }): ReactNode {
  const t = useText();
  const manages = useMay('source.manage');
  const annotates = useMay('source.annotate');
  const [editing, setEditing] = useState(false);
  const { busy, run } = useAction();
  const readAgain = async (): Promise<void> => {
    const { table_count } = await api.sources.refresh(source.id).finally(() => refresh('sources'));
    toast.set({ tone: 'success', message: t.sources.read(table_count) });
  };
  const remove = async (): Promise<void> => {
    await api.sources.delete(source.id);
    // In place of this page, so that Back doesn't lead to it.
    location.replace(links.sources);
    refresh('sources', 'agents');
  };

  return (
    <>
      {annotates && (
        <button className="button" disabled={busy} onClick={() => run(readAgain)}>
          {busy ? <Spinner /> : <RotateCw />}
          {t.sources.refresh}
        </button>
      )}
      {manages && (
        <IconButton icon={Pencil} label={t.common.editNamed(source.name)} onClick={() => setEditing(true)} />
      )}
      {manages && <DeleteButton name={source.name} warning={t.sources.deleteWarning} onDelete={remove} />}
      {manages && editing && <ConnectDialog source={source} onClose={() => setEditing(false)} />}
    </>
  );
}

interface TableListProps {
  source: Source;
  tables: SourceTable[];
  typed: string;
  onType: (typed: string) => void;
}

function TableList({ source, tables, typed, onType }: TableListProps): ReactNode {
  const t = useText();
  const manages = useMay('source.manage');
  const [choosing, setChoosing] = useState(false);
  const [limit, setLimit] = useState(TABLES_SHOWN);
  const found = tables.filter(({ name, description, columns }) =>
    matches(typed, name, description, ...columns.map((each) => each.name)),
  );
  const choose = manages && (
    <button className="button" onClick={() => setChoosing(true)}>
      {t.sources.chooseTables}
    </button>
  );

  return (
    <Section title={t.sources.tables(tables.length)} action={choose}>
      <ul className="list source-tables">
        <li>
          <SearchField label={t.sources.search} value={typed} onChange={onType} />
        </li>
        {found.length === 0 && <li className="muted">{t.common.noMatch}</li>}
        {found.slice(0, limit).map((table) => (
          <li key={table.name}>
            <a href={links.source(source.id, table.name)}>
              <span className="row wrap">
                <strong className="grow">{table.name}</strong>
                <span className="eyebrow">
                  {[sizeOf(table, t), t.common.columns(table.columns.length)].filter(Boolean).join(' · ')}
                </span>
              </span>
              <span className="muted truncate">
                {table.description || table.columns.map(({ name }) => name).join(', ')}
              </span>
            </a>
          </li>
        ))}
        {found.length > limit && (
          <li>
            <ShowMore onClick={() => setLimit(limit + TABLES_SHOWN)} />
          </li>
        )}
      </ul>
      {manages && choosing && <TablesDialog source={source} onClose={() => setChoosing(false)} />}
    </Section>
  );
}
