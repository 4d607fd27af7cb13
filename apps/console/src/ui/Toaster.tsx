import { X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { type Toast, toast } from '../state/actions.js';
import { useStore } from '../state/store.js';
import { useText } from '../text/index.js';
import { Explanation } from './Explanation.js';
import { Notice } from './feedback.js';
import { IconButton } from './IconButton.js';

const SHOWN_MS = { success: 3000, accent: 12_000, danger: 12_000 };
const dismiss = (): void => toast.set(null);

export function Toaster(): ReactNode {
  const t = useText();
  const shown = useStore(toast);
  // One that was clicked, to open its details or to copy them, stays until it is closed.
  const [clicked, setClicked] = useState<Toast | null>(null);
  useEffect(() => {
    if (!shown || shown === clicked) return;
    const timer = setTimeout(dismiss, SHOWN_MS[shown.tone]);
    return () => clearTimeout(timer);
  }, [shown, clicked]);

  return (
    <div className="toast" role="status" onClick={() => setClicked(shown)}>
      {shown && (
        <Notice tone={shown.tone} action={<IconButton icon={X} label={t.common.close} onClick={dismiss} />}>
          {shown.tone === 'danger' ? <Explanation error={shown.error} /> : shown.message}
        </Notice>
      )}
    </div>
  );
}
