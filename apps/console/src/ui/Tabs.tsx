import './tabs.css';
import type { ReactNode } from 'react';
import { type Texts, useText } from '../text/index.js';

interface Props<Name> {
  tabs: readonly Name[];
  current: Name;
  linkOf: (tab: Name) => string;
}

export function Tabs<Name extends keyof Texts['tabs']>({ tabs, current, linkOf }: Props<Name>): ReactNode {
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
