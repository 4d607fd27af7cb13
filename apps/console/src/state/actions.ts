import { useState } from 'react';
import { Store } from './store.js';

export type Toast = { tone: 'success' | 'accent'; message: string } | { tone: 'danger'; error: unknown };

export const toast = new Store<Toast | null>(null);

export function report(error: unknown): void {
  toast.set({ tone: 'danger', error });
}

/** Runs what the user asked for: `busy` meanwhile, and a toast with the cause if it fails. */
export function useAction(): { busy: boolean; run: (action: () => Promise<unknown>) => void } {
  const [running, setRunning] = useState(0);
  const run = (action: () => Promise<unknown>): void => {
    setRunning((count) => count + 1);
    void action()
      .catch(report)
      .finally(() => setRunning((count) => count - 1));
  };
  return { busy: running > 0, run };
}

/** The same, but it gives the failure to be shown in place. Behind a dialog, a toast would be missed. */
export function useAttempt(): ReturnType<typeof useAction> & { error: unknown } {
  const { busy, run } = useAction();
  const [error, setError] = useState<unknown>();
  const attempt = (action: () => Promise<unknown>): void => {
    setError(undefined);
    run(() => action().catch(setError));
  };
  return { busy, error, run: attempt };
}
