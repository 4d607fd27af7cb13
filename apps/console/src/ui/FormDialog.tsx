import { type ReactNode, useState } from 'react';
import { useText } from '../text/index.js';
import { Dialog } from './Dialog.js';
import { Refusal, Spinner } from './feedback.js';

interface Props {
  title: string;
  /** The button's label, if it is not Save. */
  action?: string;
  danger?: boolean;
  disabled?: boolean;
  wide?: boolean;
  /** The dialog closes when this has succeeded, unless it gives `stay`. */
  onSubmit: () => Promise<'stay' | void>;
  onClose: () => void;
  children: ReactNode;
}

/** In a tall form, the buttons stay in view while its end is out of it. */
const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: 'nearest' });

/** A form that the server may refuse. It then stays open, and gives the cause. */
export function FormDialog({
  title,
  action,
  danger,
  disabled,
  wide,
  onSubmit,
  onClose,
  children,
}: Props): ReactNode {
  const t = useText();
  const [state, setState] = useState<{ busy?: boolean; error?: unknown }>({});
  return (
    <Dialog title={title} holdsInput wide={wide} onClose={onClose}>
      <form
        className="stack form"
        onSubmit={(event) => {
          event.preventDefault();
          setState({ busy: true });
          onSubmit().then(
            (outcome) => (outcome === 'stay' ? setState({}) : onClose()),
            (error: unknown) => setState({ error }),
          );
        }}
      >
        {children}
        {state.error !== undefined && (
          <div ref={reveal}>
            <Refusal error={state.error} />
          </div>
        )}
        <div className="row end form-buttons">
          <button type="button" className="button" onClick={onClose}>
            {t.common.cancel}
          </button>
          <button className={`button ${danger ? 'danger' : 'primary'}`} disabled={state.busy || disabled}>
            {state.busy && <Spinner />}
            {action ?? t.common.save}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
