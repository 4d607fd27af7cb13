import type { SourceJoin, SourceTable } from '@toolyard/client';
import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { refresh } from '../state/queries.js';
import { links } from '../state/route.js';
import { api } from '../state/session.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { DeleteButton } from '../ui/DeleteButton.js';
import { FormDialog } from '../ui/FormDialog.js';
import { IconButton } from '../ui/IconButton.js';
import { AddButton, Section } from '../ui/layout.js';

interface Props {
  sourceId: string;
  table: SourceTable;
  tables: SourceTable[];
}

async function saveJoins(sourceId: string, table: SourceTable, joins: SourceJoin[]): Promise<void> {
  await api.sources.updateTable(sourceId, table.name, { joins });
  refresh('sources');
}

/** Those that lead from the table, and then those that lead to it. */
export function Joins({ sourceId, table, tables }: Props): ReactNode {
  const t = useText();
  const annotates = useMay('source.annotate');
  const [adding, setAdding] = useState(false);
  const joins = [table, ...tables.filter((each) => each !== table)]
    .flatMap((from) => [...from.foreign_keys, ...from.joins].map((join) => ({ from, join })))
    .filter(({ from, join }) => from === table || join.table === table.name);
  const side = (name: string, columns: string[]): ReactNode => (
    <code>
      {name === table.name ? name : <a href={links.source(sourceId, name)}>{name}</a>}({columns.join(', ')})
    </code>
  );

  return (
    <Section
      title={t.joins.title}
      action={annotates && <AddButton quiet label={t.joins.add} onClick={() => setAdding(true)} />}
    >
      <ul className="list joins">
        {joins.length === 0 && <li className="muted">{t.joins.none}</li>}
        {joins.map(({ from, join }, index) => {
          const isAdded = from.joins.includes(join);
          return (
            <li key={index}>
              <p className="grow">
                {side(from.name, join.columns)} → {side(join.table, join.references)}
              </p>
              <span className="badge" data-tone={isAdded ? 'accent' : undefined}>
                {isAdded ? t.joins.added : t.joins.declared}
              </span>
              {annotates && isAdded && (
                <DeleteButton
                  name={`${from.name} → ${join.table}`}
                  warning={t.joins.deleteWarning}
                  onDelete={() =>
                    saveJoins(
                      sourceId,
                      from,
                      from.joins.filter((each) => each !== join),
                    )
                  }
                />
              )}
            </li>
          );
        })}
      </ul>
      {annotates && adding && (
        <JoinDialog {...{ sourceId, table, tables }} onClose={() => setAdding(false)} />
      )}
    </Section>
  );
}

function JoinDialog({ sourceId, table, tables, onClose }: Props & { onClose: () => void }): ReactNode {
  const t = useText();
  const [other, setOther] = useState<SourceTable>();
  const [pairs, setPairs] = useState([{ column: '', reference: '' }]);
  const chooseOther = (name: string): void => {
    const chosen = tables.find((each) => each.name === name);
    setOther(chosen);
    setPairs(pairs.map((pair, index) => ({ ...pair, reference: chosen?.primary_key[index] ?? '' })));
  };
  const save = (): Promise<void> =>
    saveJoins(sourceId, table, [
      ...table.joins,
      {
        columns: pairs.map(({ column }) => column),
        table: other?.name ?? '',
        references: pairs.map(({ reference }) => reference),
      },
    ]);
  const columnsOf = (owner: SourceTable | undefined): string[] =>
    (owner?.columns ?? []).filter(({ hidden }) => !hidden).map(({ name }) => name);

  return (
    <FormDialog title={t.joins.add} onSubmit={save} onClose={onClose}>
      <Choice
        label={t.joins.table}
        names={tables.map(({ name }) => name)}
        value={other?.name ?? ''}
        onChange={chooseOther}
      />
      {pairs.map((pair, index) => (
        <div key={index} className="row join-pair">
          <Choice
            label={t.joins.column}
            names={columnsOf(table)}
            value={pair.column}
            onChange={(column) => setPairs(pairs.with(index, { ...pair, column }))}
          />
          <Choice
            label={t.joins.reference}
            names={columnsOf(other)}
            value={pair.reference}
            onChange={(reference) => setPairs(pairs.with(index, { ...pair, reference }))}
          />
          {pairs.length > 1 && (
            <IconButton
              icon={X}
              label={t.joins.removePair}
              onClick={() => setPairs(pairs.toSpliced(index, 1))}
            />
          )}
        </div>
      ))}
      <div>
        <AddButton
          quiet
          label={t.joins.addPair}
          onClick={() => setPairs([...pairs, { column: '', reference: '' }])}
        />
      </div>
    </FormDialog>
  );
}

function Choice({
  label,
  names,
  value,
  onChange,
}: {
  label: string;
  names: string[];
  value: string;
  onChange: (name: string) => void;
}): ReactNode {
  return (
    <label className="field grow">
      <span>{label}</span>
      <select className="input" required value={value} onChange={({ target }) => onChange(target.value)}>
        <option value="" />
        {names.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
