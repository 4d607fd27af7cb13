import type { Texts } from './index.js';
import { lookup } from './lookup.js';

export interface Explained {
  wording: string;
  /** The error's own message, which is English and written for programmers or for the model. */
  cause: string;
  /** Whether the wording says all that most people need. */
  folded: boolean;
  /** What the server says to run, which its message ends with. */
  sql?: string;
}

/** Takes a thrown error, or a `{code, message}` from a turn or a call. */
export function explain(error: unknown, { errors }: Texts): Explained {
  const {
    code = '',
    message = String(error),
    details,
  }: { code?: unknown; message?: unknown; details?: { sql?: unknown } } = Object(error);
  const sql = typeof details?.sql === 'string' ? details.sql : undefined;
  const whole = lookup(errors.whole, String(code));
  const wording = whole ?? lookup(errors.withCause, String(code)) ?? errors.other;
  return {
    wording,
    cause: String(message)
      .replace(sql ?? '', '')
      .trim(),
    sql,
    folded: whole !== undefined,
  };
}
