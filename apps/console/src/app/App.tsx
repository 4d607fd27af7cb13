import { lazy, type ReactNode, useLayoutEffect } from 'react';
import { SWRConfig, type SWRConfiguration } from 'swr';
import { isPassing } from '../state/connection.js';
import { apiKey } from '../state/identity.js';
import { theme } from '../state/preferences.js';
import { route } from '../state/route.js';
import { useStore } from '../state/store.js';
import { useText } from '../text/index.js';
import { Boundary } from '../ui/Boundary.js';
import { WorkspaceGate } from '../workspaces/WorkspaceGate.js';
import { Shell } from './Shell.js';
import { SignIn } from './SignIn.js';

const InvitationPage = lazy(() => import('../workspaces/InvitationPage.js'));

const RETRY_GAP_MS = 10_000;

const queries: SWRConfiguration = {
  dedupingInterval: 0,
  onErrorRetry(error, _key, _config, revalidate, options) {
    if (isPassing(error)) setTimeout(() => void revalidate(options), RETRY_GAP_MS);
  },
};

export function App(): ReactNode {
  const key = useStore(apiKey);
  const current = useStore(route);
  const currentTheme = useStore(theme);
  const { locale } = useText();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = currentTheme;
    document.documentElement.lang = locale;
  }, [currentTheme, locale]);

  if (current.page === 'invitation') {
    return (
      <Boundary key={current.code}>
        <InvitationPage code={current.code} />
      </Boundary>
    );
  }
  if (!key) return <SignIn />;
  return (
    <SWRConfig value={queries}>
      <WorkspaceGate>
        <Shell />
      </WorkspaceGate>
    </SWRConfig>
  );
}
