import type { Term } from '@toolyard/client';
import type { ReactNode } from 'react';
import { refresh } from '../state/queries.js';
import { api } from '../state/session.js';
import { useText } from '../text/index.js';
import { Field, linesOf } from '../ui/Field.js';
import { FormDialog } from '../ui/FormDialog.js';
import { useEdits } from '../ui/use-edits.js';

interface Props {
  /** Without one, it makes a new one. */
  term?: Term;
  onSaved?: () => void;
  onClose: () => void;
  /** Shown above the fields. */
  children?: ReactNode;
}

export function TermDialog({ term, onSaved, onClose, children }: Props): ReactNode {
  const t = useText();
  const { values, changes, edit } = useEdits({
    term: term?.term ?? '',
    definition: term?.definition ?? '',
    synonyms: term?.synonyms.join('\n') ?? '',
  });
  const save = async (): Promise<void> => {
    // People also list them with commas, and such a line would match no question.
    const synonyms =
      changes.synonyms === undefined ? undefined : linesOf(changes.synonyms.replaceAll(/[,，、;；]/g, '\n'));
    await (term
      ? api.terms.update(term.id, { ...changes, synonyms })
      : api.terms.create({ ...values, synonyms }));
    refresh('terms');
    onSaved?.();
  };

  return (
    <FormDialog
      title={term ? t.common.editNamed(term.term) : t.terms.create}
      action={term ? undefined : t.common.create}
      disabled={!values.term.trim() || !values.definition.trim()}
      onSubmit={save}
      onClose={onClose}
    >
      {children}
      <Field
        label={t.terms.term}
        placeholder={t.terms.example}
        maxLength={200}
        value={values.term}
        onChange={edit('term')}
      />
      <Field
        label={t.terms.definition}
        hint={t.terms.definitionHint}
        rows={4}
        value={values.definition}
        onChange={edit('definition')}
      />
      <Field
        label={t.terms.synonyms}
        hint={t.terms.synonymsHint}
        rows={2}
        value={values.synonyms}
        onChange={edit('synonyms')}
      />
    </FormDialog>
  );
}
