import type { ReactNode } from 'react';
import { Code } from '../data/Code.js';
import { explain } from '../text/explain.js';
import { useText } from '../text/index.js';

/** An error in the user's language, and under it the server's own words. */
export function Explanation({ error, lang = 'en' }: { error: unknown; lang?: string }): ReactNode {
  const t = useText();
  const { wording, cause, folded, sql } = explain(error, t);

  return (
    <div className="explanation">
      <p>{wording}</p>
      {cause &&
        (folded ? (
          <details>
            <summary>{t.errors.details}</summary>
            <p lang={lang}>{cause}</p>
          </details>
        ) : (
          <p lang={lang}>{cause}</p>
        ))}
      {sql && <Code text={sql} language="sql" />}
    </div>
  );
}
