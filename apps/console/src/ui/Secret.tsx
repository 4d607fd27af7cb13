import type { ReactNode } from 'react';
import { CopyButton } from './CopyButton.js';

/** A link or a key that is shown once, ready to be copied. */
export function Secret({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <div className="row">
      <input
        className="input"
        aria-label={label}
        readOnly
        autoFocus
        value={text}
        onFocus={({ target }) => target.select()}
      />
      <CopyButton text={text} />
    </div>
  );
}
