import type { Source, SourceTable } from '@toolyard/client';
import { Database, EyeOff, Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { GonePage } from '../app/GonePage.js';
import { PageHeader } from '../app/PageHeader.js';
import { links } from '../state/route.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { Section } from '../ui/layout.js';
import { DescribeDialog } from './DescribeDialog.js';
import { sizeOf } from './facts.js';
import { Joins } from './Joins.js';

interface Props {
  source: Source;
  tables: SourceTable[];
  name: string;
}

export function SourceTableView({ source, tables, name }: Props): ReactNode {
  const t = useText();
  const annotates = useMay('source.annotate');
  const [editing, setEditing] = useState(false);
  const table = tables.find((each) => each.name === name);
  if (!table) {
    const words = { title: source.name, gone: t.sources.tableGone, all: t.tables.all };
    return <GonePage icon={Database} words={words} list={links.source(source.id)} />;
  }

  return (
    <>
      <PageHeader title={name}>
        {annotates && (
          <button className="button" onClick={() => setEditing(true)}>
            <Pencil />
            {t.sources.edit}
          </button>
        )}
      </PageHeader>
      <div className="scroll">
        <div className="column">
          <div className="stack">
            <p className="muted">
              <a href={links.source(source.id)}>{source.name}</a>
              {sizeOf(table, t) && ` · ${sizeOf(table, t)}`}
            </p>
            {table.description && <p className="written">{table.description}</p>}
          </div>
          <Section title={t.tables.columns}>
            <ul className="list source-columns">
              {table.columns.map(({ name, type, description, hidden }) => (
                <li key={name}>
                  <div className="row wrap">
                    <code>{name}</code>
                    <span className="muted">{type}</span>
                    {table.primary_key.includes(name) && <span className="badge">{t.tables.key}</span>}
                    {hidden && (
                      <span className="badge" data-tone="warning">
                        <EyeOff />
                        {t.sources.hidden}
                      </span>
                    )}
                  </div>
                  {description && <p className="written">{description}</p>}
                </li>
              ))}
            </ul>
          </Section>
          <Joins sourceId={source.id} table={table} tables={tables} />
        </div>
      </div>
      {annotates && editing && (
        <DescribeDialog sourceId={source.id} table={table} onClose={() => setEditing(false)} />
      )}
    </>
  );
}
