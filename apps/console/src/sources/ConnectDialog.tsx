import './sources.css';
import type { Source, SourceTest } from '@toolyard/client';
import { type ReactNode, useState } from 'react';
import { refresh } from '../state/queries.js';
import { links, navigate } from '../state/route.js';
import { api } from '../state/session.js';
import { useText } from '../text/index.js';
import { Notice } from '../ui/feedback.js';
import { Field, linesOf } from '../ui/Field.js';
import { FormDialog } from '../ui/FormDialog.js';
import { useEdits } from '../ui/use-edits.js';
import { parseSettings, settingsText, withPassword } from './connection.js';
import { TablePicker } from './TablePicker.js';
import { Warnings } from './Warnings.js';

/** Edits the source. Without one, it tests a connection, offers its tables and connects it. */
export function ConnectDialog({ source, onClose }: { source?: Source; onClose: () => void }): ReactNode {
  const t = useText();
  const about = useEdits({ name: source?.name ?? '', description: source?.description ?? '' });
  const { values, changes, edit } = useEdits({
    url: source?.address ?? '',
    password: '',
    schemas: source?.schemas?.join('\n') ?? '',
    settings: settingsText(source?.session_settings ?? {}),
    certificate: '',
  });
  const [tested, setTested] = useState<{ of: typeof changes; result: SourceTest }>();
  const [tables, setTables] = useState<string[] | null>(null);
  // A test says nothing of a connection that has been edited since.
  const test = tested?.of === changes ? tested.result : undefined;

  const submit = async (): Promise<'stay' | void> => {
    const url = withPassword(values.url, values.password);
    const schemas = linesOf(values.schemas.replaceAll(',', '\n'));
    const options = {
      ...(changes.schemas !== undefined && { schemas: schemas.length > 0 ? schemas : null }),
      ...(changes.settings !== undefined && { session_settings: parseSettings(linesOf(values.settings)) }),
      ca_certificate: values.certificate.trim() || undefined,
    };
    if (source) {
      await api.sources.update(source.id, {
        ...about.changes,
        ...options,
        url: url === source.address ? undefined : url,
      });
    } else if (test) {
      const { id } = await api.sources.create({ ...about.values, ...options, url, tables });
      navigate(links.source(id));
    } else {
      const result = await api.sources.test({ ...options, url });
      setTested({ of: changes, result });
      setTables(tables && tables.filter((name) => result.tables.some((each) => each.name === name)));
      return 'stay';
    }
    refresh('sources');
  };

  return (
    <FormDialog
      wide
      title={source ? t.common.editNamed(source.name) : t.sources.create}
      action={source ? undefined : test ? t.sources.connect : t.sources.test}
      disabled={!!test && tables?.length === 0}
      onSubmit={submit}
      onClose={onClose}
    >
      <Field
        label={t.common.name}
        required
        maxLength={200}
        value={about.values.name}
        onChange={about.edit('name')}
      />
      <Field
        label={t.sources.url}
        hint={t.sources.urlHint}
        placeholder="postgres://reader@db.example.com:5432/shop"
        required
        value={values.url}
        onChange={edit('url')}
      />
      <Field
        label={t.sources.password}
        hint={source ? t.sources.passwordKept : t.sources.passwordHint}
        type="password"
        value={values.password}
        onChange={edit('password')}
      />
      <Field
        label={t.common.description}
        placeholder={t.sources.descriptionHint}
        value={about.values.description}
        onChange={about.edit('description')}
      />
      <details className="advanced">
        <summary className="muted">{t.sources.advanced}</summary>
        <div className="stack form">
          <Field
            label={t.sources.schemas}
            hint={t.sources.schemasHint}
            rows={2}
            value={values.schemas}
            onChange={edit('schemas')}
          />
          <Field
            label={t.sources.settings}
            hint={t.sources.settingsHint}
            placeholder="app.customer_id = customer_id"
            rows={2}
            value={values.settings}
            onChange={edit('settings')}
          />
          <Field
            label={t.sources.certificate}
            hint={t.sources.certificateHint}
            placeholder="-----BEGIN CERTIFICATE-----"
            rows={2}
            value={values.certificate}
            onChange={edit('certificate')}
          />
        </div>
      </details>
      {test && (
        <>
          <Notice tone="success">
            <p role="status">{t.sources.works(test.dialect, test.version, test.tables.length)}</p>
          </Notice>
          <Warnings warnings={test.warnings} />
          <TablePicker tables={test.tables} value={tables} onChange={setTables} />
        </>
      )}
    </FormDialog>
  );
}
