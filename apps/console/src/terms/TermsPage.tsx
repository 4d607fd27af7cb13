import './terms.css';
import type { Term } from '@toolyard/client';
import { BookA, Pencil } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ListPage } from '../app/ListPage.js';
import { refresh, useTerms } from '../state/queries.js';
import { api } from '../state/session.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { DeleteButton } from '../ui/DeleteButton.js';
import { IconButton } from '../ui/IconButton.js';
import { matches, SearchField } from '../ui/SearchField.js';
import { TermDialog } from './TermDialog.js';

export default function TermsPage(): ReactNode {
  const t = useText();
  const query = useTerms();
  const mayWrite = useMay('term.write');
  const [editing, setEditing] = useState<{ term?: Term }>();
  const [typed, setTyped] = useState('');

  return (
    <>
      <ListPage
        icon={BookA}
        words={t.terms}
        query={query}
        onAdd={mayWrite ? () => setEditing({}) : undefined}
      >
        {(terms) => {
          const shown = terms
            .filter(({ term, definition, synonyms }) => matches(typed, term, definition, ...synonyms))
            .sort((a, b) => a.term.localeCompare(b.term, t.locale));
          return (
            <div className="stack">
              <SearchField label={t.terms.search} value={typed} onChange={setTyped} />
              <ul className="card list terms">
                {shown.length === 0 && <li className="muted">{t.common.noMatch}</li>}
                {shown.map((term) => (
                  <Row key={term.id} term={term} onEdit={mayWrite ? () => setEditing({ term }) : undefined} />
                ))}
              </ul>
            </div>
          );
        }}
      </ListPage>
      {mayWrite && editing && <TermDialog term={editing.term} onClose={() => setEditing(undefined)} />}
    </>
  );
}

function Row({ term, onEdit }: { term: Term; onEdit: (() => void) | undefined }): ReactNode {
  const t = useText();
  const remove = async (): Promise<void> => {
    await api.terms.delete(term.id);
    refresh('terms');
  };
  return (
    <li>
      <div className="grow">
        <h2>{term.term}</h2>
        {term.synonyms.length > 0 && <p className="muted">{t.terms.also(term.synonyms)}</p>}
        <p className="written">{term.definition}</p>
      </div>
      {onEdit && <IconButton icon={Pencil} label={t.common.editNamed(term.term)} onClick={onEdit} />}
      {onEdit && <DeleteButton name={term.term} warning={t.terms.deleteWarning} onDelete={remove} />}
    </li>
  );
}
