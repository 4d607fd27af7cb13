import { Lock, Table2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { PageHeader } from '../app/PageHeader.js';
import { useTables } from '../state/queries.js';
import { links } from '../state/route.js';
import { useMay, useWorkspace } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { Pending, ShowMore } from '../ui/feedback.js';
import { DropArea, DropHint } from '../ui/files.js';
import { LinkCard } from '../ui/layout.js';
import { useUndeleted } from './catalogue.js';
import { importTables, TABLE_FILES } from './imports.js';

export default function TablesPage(): ReactNode {
  const t = useText();
  const { data, error, loadMore } = useTables();
  const tables = useUndeleted(data);

  const mayWrite = useMay('table.write');
  const { personal } = useWorkspace();
  const none = mayWrite ? t.tables.none : t.tables.noneToRead;

  return (
    <>
      <PageHeader title={t.tables.title} />
      <DropArea label={t.tables.drop} onFiles={mayWrite ? importTables : undefined}>
        <div className="scroll">
          <div className="column">
            {mayWrite && (
              <DropHint
                title={t.tables.drop}
                hint={t.tables.dropHint}
                accept={TABLE_FILES}
                onFiles={importTables}
              />
            )}
            {tables ? (
              <p className="muted">
                {tables.length === 0 ? none : personal ? t.tables.lead : t.tables.shared}
              </p>
            ) : (
              <Pending error={error} />
            )}
            <ul className="cards">
              {tables?.map((table) => (
                <LinkCard
                  key={table.id}
                  href={links.table(table.id)}
                  icon={Table2}
                  title={table.display_name}
                  facts={`${t.common.rows(table.row_count)} · ${t.common.columns(table.columns.length)}`}
                  badge={
                    !table.is_writable && (
                      <span className="badge">
                        <Lock />
                        {t.tables.readOnly}
                      </span>
                    )
                  }
                  summary={table.description || table.columns.map(({ name }) => name).join(', ')}
                />
              ))}
            </ul>
            <ShowMore onClick={loadMore} />
          </div>
        </div>
      </DropArea>
    </>
  );
}
