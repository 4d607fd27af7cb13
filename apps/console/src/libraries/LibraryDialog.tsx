import type { Library } from '@toolyard/client';
import type { ReactNode } from 'react';
import { refresh } from '../state/queries.js';
import { links, navigate } from '../state/route.js';
import { api } from '../state/session.js';
import { useText } from '../text/index.js';
import { Field } from '../ui/Field.js';
import { FormDialog } from '../ui/FormDialog.js';
import { useEdits } from '../ui/use-edits.js';

/** Edits the library, or without one makes a new one. */
export function LibraryDialog({ library, onClose }: { library?: Library; onClose: () => void }): ReactNode {
  const t = useText();
  const { values, changes, edit } = useEdits({
    name: library?.name ?? '',
    description: library?.description ?? '',
  });
  const save = async (): Promise<void> => {
    const { id } = await (library ? api.libraries.update(library.id, changes) : api.libraries.create(values));
    refresh('libraries');
    if (!library) navigate(links.library(id));
  };

  return (
    <FormDialog
      title={library ? t.common.editNamed(library.name) : t.libraries.create}
      action={library ? undefined : t.common.create}
      disabled={!values.name.trim()}
      onSubmit={save}
      onClose={onClose}
    >
      <Field label={t.common.name} maxLength={200} value={values.name} onChange={edit('name')} />
      <Field
        label={t.common.description}
        rows={3}
        maxLength={2000}
        value={values.description}
        onChange={edit('description')}
      />
    </FormDialog>
  );
}
