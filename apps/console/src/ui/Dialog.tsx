import './dialog.css';
import { X } from 'lucide-react';
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { createPortal } from 'react-dom';
import { useText } from '../text/index.js';
import { IconButton } from './IconButton.js';

interface Props {
  title: string;
  onClose: () => void;
  /** A click beside it doesn't close it, since that would lose what was typed. */
  holdsInput?: boolean;
  wide?: boolean;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser traps the focus, and gives it back on closing. */
export function Dialog({ title, onClose, holdsInput, wide, children }: Props): ReactNode {
  const t = useText();
  const titleId = useId();
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);

  return createPortal(
    <dialog
      ref={ref}
      className="dialog"
      data-wide={wide}
      aria-labelledby={titleId}
      closedby={holdsInput ? 'closerequest' : 'any'}
      // React also hands it the event of a dialog that was opened from this one.
      onCancel={({ target, currentTarget }) => target === currentTarget && onClose()}
    >
      <h2 id={titleId}>{title}</h2>
      {children}
      <IconButton icon={X} label={t.common.close} onClick={onClose} />
    </dialog>,
    document.body,
  );
}
