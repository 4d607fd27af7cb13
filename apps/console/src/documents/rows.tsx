import type { Document } from '@toolyard/client';
import { FileText, FileUp, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { report } from '../state/actions.js';
import { refresh } from '../state/queries.js';
import { useStore } from '../state/store.js';
import { formatSize, formatTime } from '../text/format.js';
import { useText } from '../text/index.js';
import { DeleteButton } from '../ui/DeleteButton.js';
import { Explanation } from '../ui/Explanation.js';
import { chooseFiles } from '../ui/files.js';
import { IconButton } from '../ui/IconButton.js';
import { UploadProgress } from '../ui/UploadProgress.js';
import { Warning } from './DocumentWarning.js';
import { DownloadButton, type StoredFile } from './DownloadButton.js';
import { EncodingButton } from './EncodingButton.js';
import { documentsOf, fractions, type Holder, useMayChange } from './holder.js';
import { dismiss, send, type Upload, uploadDocuments } from './uploads.js';

const TONES = { pending: undefined, processing: 'accent', completed: 'success', failed: 'danger' };

export function UploadRow({ upload }: { upload: Upload }): ReactNode {
  const t = useText();
  const { holder, name, size, file, encoding, fraction, error } = upload;
  const retry = (): void =>
    file ? void send(upload, file) : chooseFiles((files) => void uploadDocuments(holder, files, encoding));
  return (
    <Row name={name} facts={formatSize(size)} error={error}>
      {error ? (
        <>
          <span className="badge" data-tone="danger">
            {t.documents.notUploaded}
          </span>
          <button className="button" onClick={retry}>
            {file ? t.chat.retry : t.documents.chooseAgain}
          </button>
          <IconButton icon={X} label={t.documents.dismiss(name)} onClick={() => dismiss(upload)} />
        </>
      ) : (
        <UploadProgress fraction={fraction} />
      )}
    </Row>
  );
}

export function StoredRow({ holder, document }: { holder: Holder; document: Document }): ReactNode {
  const t = useText();
  const { file_id, filename, status, page_count, ocr_pages, ocr_pages_done, error, warning } = document;
  const fraction = useStore(fractions)[file_id];
  const mayChange = useMayChange(holder);
  const file = { holder, fileId: file_id, filename };
  const isScanning = status === 'processing' && ocr_pages_done < ocr_pages;
  const facts = [
    formatSize(document.file_size),
    page_count && t.documents.pages(page_count),
    formatTime(document.upload_time, t.locale),
  ];
  const remove = async (): Promise<void> => {
    await documentsOf(holder).delete(holder.id, file_id);
    refresh('documents', 'mindmap');
  };

  return (
    <Row
      name={filename}
      facts={
        isScanning ? t.documents.scanning(ocr_pages_done + 1, ocr_pages) : facts.filter(Boolean).join(' · ')
      }
      note={document.replaces && status !== 'completed' ? t.documents.newVersion : undefined}
      error={
        error && {
          code: needsEncoding(document) ? 'encoding_required' : 'unreadable_document',
          message: error,
        }
      }
      warning={warning}
    >
      {status === 'processing' && (
        <progress
          value={isScanning ? ocr_pages_done / ocr_pages : fraction}
          aria-label={t.documents.status.processing}
        />
      )}
      <span className="badge" data-tone={TONES[status]}>
        {t.documents.status[status]}
      </span>
      {mayChange && needsEncoding(document) && <EncodingButton {...file} />}
      {mayChange && holder.kind === 'libraries' && <ReplaceButton {...file} />}
      <DownloadButton {...file} />
      {mayChange && <DeleteButton name={filename} warning={t.documents.deleteWarning} onDelete={remove} />}
    </Row>
  );
}

function extensionOf(filename: string): string {
  return /\.[^./]+$/.exec(filename)?.[0].toLowerCase() ?? '';
}

/** The chosen file goes up under the document's name, which is what makes it the new version. */
function ReplaceButton({ holder, filename }: StoredFile): ReactNode {
  const t = useText();
  const replace = ([file]: File[]): void => {
    if (!file) return;
    if (extensionOf(file.name) !== extensionOf(filename)) report({ code: 'other_file_type', message: '' });
    else void uploadDocuments(holder, [new File([file], filename)]);
  };
  return (
    <IconButton
      icon={FileUp}
      label={t.documents.replace(filename)}
      onClick={() => chooseFiles(replace, extensionOf(filename), false)}
    />
  );
}

/** A failed document has a message but no code. */
function needsEncoding({ error }: Document): boolean {
  return /\bencoding\b/.test(error ?? '');
}

interface RowProps {
  name: string;
  facts: string;
  note?: string;
  error: unknown;
  warning?: string | null;
  children: ReactNode;
}

function Row({ name, facts, note, error, warning, children }: RowProps): ReactNode {
  const tone = error ? 'danger' : warning ? 'warning' : undefined;
  return (
    <li>
      <span className="tile" data-tone={tone}>
        <FileText />
      </span>
      <div className="grow">
        <h2 className="truncate" title={name}>
          {name}
        </h2>
        {!error && <p className="muted truncate">{facts}</p>}
        {note && <p className="muted">{note}</p>}
        {tone && (
          <div className="cause" data-tone={tone}>
            {error ? <Explanation error={error} /> : <Warning text={warning ?? ''} />}
          </div>
        )}
      </div>
      <div className="row">{children}</div>
    </li>
  );
}
