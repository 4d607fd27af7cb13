import { FileText } from 'lucide-react';
import type { ReactNode } from 'react';
import { useConversation } from '../state/queries.js';
import { links } from '../state/route.js';
import { useStore } from '../state/store.js';
import { useText } from '../text/index.js';
import { Spinner } from '../ui/feedback.js';
import { uploads } from './uploads.js';

/** What a question in this conversation can draw on. */
export function DocumentCount({ conversationId }: { conversationId: string }): ReactNode {
  const t = useText();
  const {
    pending = 0,
    processing = 0,
    completed = 0,
    failed = 0,
  } = useConversation(conversationId)?.documents ?? {};
  const own = useStore(uploads).filter((each) => each.holder.id === conversationId);
  const broken = own.filter(({ error }) => error).length;
  const reading = own.length - broken + pending + processing;
  const href = links.conversation(conversationId, 'documents');

  return (
    <>
      {reading + completed > 0 && (
        <a className="badge" href={href}>
          {reading > 0 ? <Spinner /> : <FileText />}
          {reading > 0 ? t.chat.reading(reading) : t.chat.attached(completed)}
        </a>
      )}
      {failed + broken > 0 && (
        <a className="badge" data-tone="danger" href={href}>
          {t.chat.unreadable(failed + broken)}
        </a>
      )}
    </>
  );
}
