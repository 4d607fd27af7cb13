import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../state/actions.js';
import { useText } from '../text/index.js';
import { download } from '../ui/download.js';
import { IconButton } from '../ui/IconButton.js';
import { documentsOf, type Holder } from './holder.js';

export interface StoredFile {
  holder: Holder;
  fileId: string;
  filename: string;
}

/** A blob's URL has the console's origin, so the blob keeps the server's type, which no browser runs. */
export function DownloadButton({ holder, fileId, filename }: StoredFile): ReactNode {
  const t = useText();
  const { busy, run } = useAction();
  const save = async (): Promise<void> =>
    download(filename, await documentsOf(holder).download(holder.id, fileId));
  return (
    <IconButton
      icon={Download}
      label={t.documents.download(filename)}
      disabled={busy}
      onClick={() => run(save)}
    />
  );
}
