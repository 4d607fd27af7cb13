import { Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { useText } from '../text/index.js';
import { documentsLink, type Holder, useMayChange } from './holder.js';

export function AddDocumentsLink({ holder }: { holder: Holder }): ReactNode {
  const t = useText();
  if (!useMayChange(holder)) return null;
  return (
    <a className="button primary" href={documentsLink(holder)}>
      <Upload />
      {t.documents.add}
    </a>
  );
}
