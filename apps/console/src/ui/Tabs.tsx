import './tabs.css';
import type { ReactNode } from 'react';
import type { Tab } from '../state/route.js';
import { useText } from '../text/index.js';

interface Props<Name> {
  tabs: readonly Name[];
  current: Name;
  linkOf: (tab: Name) => string;
}

export function Tabs<Name extends Tab>({ tabs, current, linkOf }: Props<Name>): ReactNode {
  const t = useText();
  return (
    <nav className="tabs" aria-label={t.tabs.label}>
      {tabs.map((tab) => (
        <a key={tab} href={linkOf(tab)} aria-current={tab === current ? 'page' : undefined}>
          {t.tabs[tab]}
        </a>
      ))}
    </nav>
  );
}
