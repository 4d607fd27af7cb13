import '../tables/import/import.css';
import { type ReactNode, useState } from 'react';
import { useAction } from '../state/actions.js';
import { EncodingQuestion } from '../tables/import/EncodingQuestion.js';
import { useText } from '../text/index.js';
import { Dialog } from '../ui/Dialog.js';
import type { StoredFile } from './DownloadButton.js';
import { documentsOf } from './holder.js';
import { uploadDocuments } from './uploads.js';

/** Has one document read again in another encoding. The upload takes the failed one's place. */
export function EncodingButton({ holder, fileId, filename }: StoredFile): ReactNode {
  const t = useText();
  const { busy, run } = useAction();
  const [file, setFile] = useState<File>();
  const ask = async (): Promise<void> =>
    setFile(new File([await documentsOf(holder).download(holder.id, fileId)], filename));

  return (
    <>
      <button className="button" disabled={busy} onClick={() => run(ask)}>
        {t.documents.chooseEncoding}
      </button>
      {file && (
        <Dialog title={filename} onClose={() => setFile(undefined)}>
          <EncodingQuestion
            file={file}
            onAnswer={(encoding) => {
              setFile(undefined);
              void uploadDocuments(holder, [file], encoding);
            }}
          />
        </Dialog>
      )}
    </>
  );
}
