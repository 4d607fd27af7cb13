import { lazy, type ReactNode, Suspense } from 'react';
import { useStore } from '../state/store.js';
import { useMay } from '../state/workspace.js';
import { importQueue } from './imports.js';

const Import = lazy(() => import('./import/Import.js'));

const next = (): void => importQueue.set(importQueue.get().slice(1));

export function ImportDialog(): ReactNode {
  const [first] = useStore(importQueue);
  const mayWrite = useMay('table.write');
  return (
    mayWrite &&
    first && (
      <Suspense key={first.id}>
        <Import file={first.file} target={first.target} onClose={next} />
      </Suspense>
    )
  );
}
