import type { Query } from '@toolyard/contracts';
import { ApiError, modelNames, type Settings } from '@toolyard/platform';

/** Making a formatter is slow, and few zones are in use. */
const knownZones = new Set<string>();

function isTimeZone(name: string): boolean {
  const key = name.toLowerCase();
  try {
    if (!knownZones.has(key)) new Intl.DateTimeFormat('en', { timeZone: name }).format();
    knownZones.add(key);
    return true;
  } catch {
    return false;
  }
}

export function checkTimeZone(timezone: string | undefined): void {
  if (timezone !== undefined && !isTimeZone(timezone))
    throw new ApiError(400, 'invalid_request', 'timezone: expected an IANA name, such as Asia/Shanghai.');
}

export function requireAutoApproval(settings: Settings): void {
  if (settings.file.policy.auto_approval) return;
  const message =
    "The operator's policy lets no write skip approval. Ask for it in a turn, and approve it there.";
  throw new ApiError(403, 'approval_required', message);
}

export function checkModel(model: string | undefined, settings: Settings, field = 'model'): void {
  if (model === undefined) return;
  const names = modelNames(settings).map(({ name }) => name);
  if (!names.includes(model))
    throw new ApiError(400, 'unknown_model', `${field}: expected one of ${names.join(', ')}.`);
}

/** What a schema can't know about a query, since it depends on the settings. */
export function checkQuery({ query, model, timezone, approval }: Query, settings: Settings): void {
  const limit = settings.env.MAX_QUERY_CHARS;
  // An emoji is two UTF-16 units and one character.
  const characters = query.length > limit ? Array.from(query).length : query.length;
  if (characters > limit) {
    throw new ApiError(
      400,
      'query_too_long',
      `The query has ${characters} characters, and the limit is ${limit} (MAX_QUERY_CHARS).`,
    );
  }
  checkTimeZone(timezone);
  checkModel(model, settings);
  if (approval === 'auto') requireAutoApproval(settings);
}
