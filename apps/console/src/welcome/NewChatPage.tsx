import type { ReactNode } from 'react';
import { PageHeader } from '../app/PageHeader.js';
import { attach } from '../chat/attach.js';
import { Composer } from '../chat/Composer.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { DropArea } from '../ui/files.js';
import { Welcome } from './Welcome.js';

export function NewChatPage(): ReactNode {
  const t = useText();
  const mayImport = useMay('table.write');
  return (
    <>
      <PageHeader title={t.nav.newChat} />
      <DropArea
        label={mayImport ? t.chat.drop : t.chat.dropToRead}
        onFiles={(files) => attach(undefined, files)}
      >
        <Welcome />
        <Composer />
      </DropArea>
    </>
  );
}
