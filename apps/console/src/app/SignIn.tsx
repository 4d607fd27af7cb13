import { type ReactNode, useState } from 'react';
import { keyRefused } from '../state/identity.js';
import { linkFailure, signIn } from '../state/sign-in.js';
import { useStore } from '../state/store.js';
import { useText } from '../text/index.js';
import { Explanation } from '../ui/Explanation.js';
import { Notice } from '../ui/feedback.js';
import { Doorway } from './Doorway.js';

export function SignIn(): ReactNode {
  const t = useText();
  return (
    <Doorway title={t.signIn.title}>
      <p className="muted">{t.signIn.hint}</p>
      <KeyForm onKey={signIn} />
    </Doorway>
  );
}

export function KeyForm({ onKey }: { onKey: (key: string) => void }): ReactNode {
  const t = useText();
  const refused = useStore(keyRefused);
  const failure = useStore(linkFailure);
  const [key, setKey] = useState('');

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        onKey(key);
      }}
    >
      {failure && (
        <Notice tone="danger">
          <Explanation error={failure} />
        </Notice>
      )}
      {refused && !failure && <Notice tone="danger">{t.signIn.refused}</Notice>}
      <label className="field">
        <span>{t.signIn.key}</span>
        <input
          className="input"
          type="password"
          autoComplete="off"
          autoFocus
          required
          value={key}
          onChange={(event) => setKey(event.target.value)}
        />
      </label>
      <button className="button primary">{t.signIn.submit}</button>
    </form>
  );
}
