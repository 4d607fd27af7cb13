import './documents.css';
import { type ReactNode, useState } from 'react';
import { useStore } from '../state/store.js';
import { EncodingSelect } from '../tables/EncodingSelect.js';
import { useText } from '../text/index.js';
import { Pending, ShowMore } from '../ui/feedback.js';
import { DropArea, DropHint } from '../ui/files.js';
import { SearchField, usePaused } from '../ui/SearchField.js';
import { type Holder, useDocuments, useMayChange } from './holder.js';
import { StoredRow, UploadRow } from './rows.js';
import { uploadDocuments, uploads } from './uploads.js';

/** Fewer fit on the screen. */
const SEARCHED_FROM = 10;

interface Props {
  holder: Holder;
  /** How many of them could not be read. */
  failed?: number;
  children?: ReactNode;
}

export default function DocumentsTab({ holder, failed = 0, children }: Props): ReactNode {
  const t = useText();
  const words = t.documents[holder.kind];
  const mayChange = useMayChange(holder);
  const [typed, setTyped] = useState('');
  const [onlyFailed, setOnlyFailed] = useState(false);
  const search = usePaused(typed);
  const {
    data: documents,
    error,
    loadMore,
  } = useDocuments(holder, { search: search || undefined, status: onlyFailed ? 'failed' : undefined });
  const uploading = useStore(uploads).filter((each) => each.holder.id === holder.id);
  const [encoding, setEncoding] = useState('');
  const upload = (files: File[]): void => {
    void uploadDocuments(holder, files, encoding || undefined);
    // Most encodings take any bytes, so a later file would be garbled in silence.
    setEncoding('');
  };
  const count = uploading.length + (documents?.length ?? 0);
  const filtered = !!typed || !!search || onlyFailed;
  const [isLong, setIsLong] = useState(false);
  if (!isLong && count >= SEARCHED_FROM) setIsLong(true);

  return (
    <DropArea label={t.documents.drop} onFiles={mayChange ? upload : undefined}>
      <div className="scroll">
        <div className="column documents">
          {children}
          {mayChange && (
            <DropHint title={t.documents.drop} hint={t.documents.dropHint} accept="" onFiles={upload} />
          )}
          <div className="row wrap muted">
            <p className="grow">{count > 0 || filtered ? words.lead : words.none}</p>
            {mayChange && (
              <label className="row">
                {t.imports.encoding}
                <EncodingSelect value={encoding} onChange={setEncoding} />
              </label>
            )}
          </div>
          {isLong && (
            <div className="row wrap filters">
              <SearchField label={t.documents.search} value={typed} onChange={setTyped} />
              {(failed > 0 || onlyFailed) && (
                <label className="row muted">
                  <input
                    type="checkbox"
                    checked={onlyFailed}
                    onChange={({ target }) => setOnlyFailed(target.checked)}
                  />
                  {t.documents.onlyFailed(failed)}
                </label>
              )}
            </div>
          )}
          {!documents && <Pending error={error} />}
          {documents && filtered && count === 0 && <p className="muted">{t.common.noMatch}</p>}
          {count > 0 && (
            <ul className="card list">
              {uploading.map((upload) => (
                <UploadRow key={upload.id} upload={upload} />
              ))}
              {documents?.map((each) => (
                <StoredRow key={each.file_id} holder={holder} document={each} />
              ))}
            </ul>
          )}
          <ShowMore onClick={loadMore} />
        </div>
      </div>
    </DropArea>
  );
}
