import { ToolyardError, type VerifiedQuery } from '@toolyard/client';
import { type ReactNode, useState } from 'react';
import { Code } from '../data/Code.js';
import { SqlEditor } from '../sql/SqlEditor.js';
import { refresh, useQuery, useSources } from '../state/queries.js';
import { api } from '../state/session.js';
import { useText } from '../text/index.js';
import { Notice } from '../ui/feedback.js';
import { Field } from '../ui/Field.js';
import { FormDialog } from '../ui/FormDialog.js';
import { Select } from '../ui/Select.js';
import { useEdits } from '../ui/use-edits.js';

export type Draft = Pick<VerifiedQuery, 'question' | 'sql' | 'source'> & { id?: string };

interface Props {
  /** With an id it edits that query, and without one it saves a new one. */
  draft: Draft;
  /** The id of the query that is known to have the draft's question. */
  replaces?: string;
  onSaved?: (query: VerifiedQuery) => void;
  onClose: () => void;
  /** Shown above the fields. */
  children?: ReactNode;
}

/** The id of the query that has the question, if that is why the server refused. */
export function takenId(error: unknown): string | undefined {
  if (!(error instanceof ToolyardError) || error.code !== 'query_exists') return undefined;
  const { id }: { id?: string } = Object(error.details);
  return id;
}

export function QueryDialog({
  draft: { id, question, sql, source },
  replaces,
  onSaved,
  onClose,
  children,
}: Props): ReactNode {
  const t = useText();
  const { values, changes, edit } = useEdits({ question, sql, source });
  const [taken, setTaken] = useState({ question, id: replaces });
  const replaced = taken.question === values.question ? taken.id : undefined;
  const sources = new Set([
    ...(useSources().data ?? []).map(({ name }) => name),
    ...(source ? [source] : []),
  ]);

  const write = (): Promise<VerifiedQuery> => {
    if (id) return api.queries.update(id, changes);
    return replaced ? api.queries.update(replaced, values) : api.queries.create(values);
  };
  const save = async (): Promise<'stay' | void> => {
    try {
      const saved = await write();
      refresh('queries');
      onSaved?.(saved);
    } catch (error) {
      if (id || !takenId(error)) throw error;
      setTaken({ question: values.question, id: takenId(error) });
      return 'stay';
    }
  };

  return (
    <FormDialog
      wide
      title={id ? t.queries.edit : t.queries.verify}
      action={replaced && t.queries.replace}
      disabled={!values.question.trim() || !values.sql.trim()}
      onSubmit={save}
      onClose={onClose}
    >
      {children}
      <Field
        label={t.queries.question}
        hint={t.queries.questionHint}
        rows={2}
        maxLength={2000}
        value={values.question}
        onChange={edit('question')}
      />
      {replaced && <Replaced id={replaced} />}
      {sources.size > 0 && (
        <Select
          label={t.queries.source}
          none={t.queries.uploads}
          names={sources}
          value={values.source ?? ''}
          onChange={(name) => edit('source')(name || null)}
        />
      )}
      <SqlEditor sql={values.sql} source={values.source} onChange={edit('sql')} />
    </FormDialog>
  );
}

function Replaced({ id }: { id: string }): ReactNode {
  const t = useText();
  const { data } = useQuery(['queries', id], () => api.queries.get(id));
  return (
    <Notice tone="warning">
      <div className="explanation">
        <p role="alert">{t.queries.taken}</p>
        {data && <Code text={data.sql} language="sql" />}
      </div>
    </Notice>
  );
}
