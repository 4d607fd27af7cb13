import { ApiError, messageOf, storable } from '@toolyard/platform';

const MAX_REASON_CHARS = 300;

/** The drivers' own messages name the address, which not every member may know. */
const REASONS: Record<string, string> = {
  ECONNREFUSED: 'Nothing listens on that port.',
  ECONNRESET: 'The server closed the connection.',
  EPIPE: 'The server closed the connection.',
  ETIMEDOUT: 'The server did not answer in time.',
  EHOSTUNREACH: 'There is no route to the host.',
  ENETUNREACH: 'There is no route to the host.',
  EADDRNOTAVAIL: 'There is no route to the host.',
  ENOTFOUND: 'The host name is unknown.',
  EAI_AGAIN: 'The host name could not be looked up.',
};
const UNTRUSTED_CERTIFICATE = /CERT|UNABLE_TO_VERIFY|UNABLE_TO_GET_ISSUER/;

export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

/**
 * Every failure to reach a source goes through here. The driver's error is dropped, even as a cause: its code
 * would pass for an outage of our own PostgreSQL, which is waited out, and its text could hold the password.
 */
export function unreachable(error: unknown, password = ''): ApiError {
  if (error instanceof ApiError) return error;
  const text = password ? messageOf(error).replaceAll(password, '***') : messageOf(error);
  const reason = REASONS[codeOf(error)] ?? storable(text.slice(0, MAX_REASON_CHARS)).replace(/\.?$/, '.');
  const advice =
    UNTRUSTED_CERTIFICATE.test(codeOf(error)) || /certificate/i.test(text)
      ? ' Give its authority as ca_certificate, or add ?sslmode=require to encrypt without checking who answers.'
      : '';
  return new ApiError(422, 'source_unreachable', `The database can't be reached. ${reason}${advice}`);
}

export function tooPrivileged(why: string, sql: string[]): ApiError {
  const statements = sql.join('\n');
  return new ApiError(
    422,
    'source_too_privileged',
    `${why} Connect with a login that can only read. This makes one:\n\n${statements}`,
    { details: { sql: statements } },
  );
}

export function invalid(field: string, message: string): ApiError {
  return new ApiError(400, 'invalid_request', `${field}: ${message}.`, { details: [{ field, message }] });
}

/** The first few of many names, for a message. */
export function someOf(names: string[], shown = 10): string {
  const rest = names.length > shown ? `, and ${names.length - shown} more` : '';
  return `${names.slice(0, shown).join(', ')}${rest}`;
}
