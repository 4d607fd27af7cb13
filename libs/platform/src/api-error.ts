interface ApiErrorExtras {
  details?: unknown;
  retryAfterSeconds?: number;
}

/** A refusal that reaches the caller as it is, over HTTP and WebSocket alike. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly extras: ApiErrorExtras = {},
  ) {
    super(message);
  }
}

/** Also the answer for what the caller may not see, so that an id reveals nothing. */
export function notFound(noun: string): ApiError {
  return new ApiError(404, 'not_found', `There is no such ${noun}.`);
}
