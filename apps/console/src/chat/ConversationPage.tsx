import './chat.css';
import { MessageSquareOff } from 'lucide-react';
import { lazy, type ReactNode, useEffect, useState } from 'react';
import { PageHeader } from '../app/PageHeader.js';
import { useConversation, useConversations } from '../state/queries.js';
import { links, type Tab, TABS } from '../state/route.js';
import { useStore } from '../state/store.js';
import { workspaceId, workspaceLink } from '../state/workspace.js';
import { useText } from '../text/index.js';
import { Boundary } from '../ui/Boundary.js';
import { Empty, Failure, Skeleton } from '../ui/feedback.js';
import { Tabs } from '../ui/Tabs.js';
import { ChatTab } from './ChatTab.js';
import { Thread } from './thread.js';

const DocumentsTab = lazy(() => import('../documents/DocumentsTab.js'));
const MindmapTab = lazy(() => import('../mindmap/MindmapTab.js'));
const GraphTab = lazy(() => import('../graph/GraphTab.js'));

export function ConversationPage({ id, tab }: { id: string; tab: Tab }): ReactNode {
  const t = useText();
  const [thread] = useState(() => new Thread(id));
  useEffect(() => thread.start(), [thread]);
  const { offline, error } = useStore(thread.view);
  const conversation = useConversation(id);
  const listed = useConversations().data?.find((each) => each.id === id);
  const home = conversation?.workspace_id;
  const isElsewhere = home !== undefined && home !== workspaceId();
  useEffect(() => {
    if (isElsewhere) location.replace(workspaceLink(home, location.hash));
  }, [isElsewhere, home]);
  const views = {
    chat: <ChatTab thread={thread} />,
    documents: <DocumentsTab holder={thread} failed={conversation?.documents.failed} />,
    mindmap: <MindmapTab thread={thread} />,
    graph: <GraphTab holder={thread} />,
  };

  if (isElsewhere) return <Skeleton />;
  if (conversation === null) {
    return (
      <>
        <PageHeader title={t.tabs.chat} />
        <Empty icon={MessageSquareOff} title={t.errors.gone} hint={t.errors.goneHint}>
          <a className="button" href={links.new}>
            {t.nav.newChat}
          </a>
        </Empty>
      </>
    );
  }

  return (
    <>
      <PageHeader title={(listed ?? conversation)?.title ?? t.nav.newChat} reconnecting={offline && !error}>
        <Tabs tabs={TABS} current={tab} linkOf={(each) => links.conversation(id, each)} />
      </PageHeader>
      <Boundary key={tab}>{error ? <Failure error={error} /> : views[tab]}</Boundary>
    </>
  );
}
