import { hasEnded } from '@toolyard/client';
import type { ReactNode } from 'react';
import { useStore } from '../state/store.js';
import { useMay } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { Skeleton } from '../ui/feedback.js';
import { DropArea } from '../ui/files.js';
import { Welcome } from '../welcome/Welcome.js';
import { attach } from './attach.js';
import { Composer } from './Composer.js';
import type { Thread } from './thread.js';
import { Transcript } from './Transcript.js';

export function ChatTab({ thread }: { thread: Thread }): ReactNode {
  const t = useText();
  const mayImport = useMay('table.write');
  const { turns, earlier } = useStore(thread.view);

  return (
    <DropArea label={mayImport ? t.chat.drop : t.chat.dropToRead} onFiles={(files) => attach(thread, files)}>
      {!turns && (
        <div className="scroll">
          <Skeleton />
        </div>
      )}
      {turns?.length === 0 && <Welcome thread={thread} />}
      {!!turns?.length && <Transcript thread={thread} turns={turns} hasEarlier={!!earlier} />}
      <Composer thread={thread} activeTurnId={turns?.find((turn) => !hasEnded(turn))?.id} />
    </DropArea>
  );
}
