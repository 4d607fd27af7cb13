import type { SourceKind } from '@toolyard/contracts';
import { invalid } from './source-errors.js';

const TLS_MODES = ['disable', 'prefer', 'require', 'verify-ca', 'verify-full'] as const;
export type TlsMode = (typeof TLS_MODES)[number];

/** All that is taken from a URL. No driver sees the URL itself, whose parameters could name other hosts or files. */
export interface SourceUrl {
  kind: SourceKind;
  user: string;
  password: string;
  host: string;
  port: number;
  /** Empty for a whole MySQL server. */
  database: string;
  tls?: TlsMode;
}

const KINDS = new Map<string, SourceKind>([
  ['postgres', 'postgres'],
  ['postgresql', 'postgres'],
  ['mysql', 'mysql'],
  ['mariadb', 'mysql'],
]);
const DEFAULT_PORTS = { postgres: 5432, mysql: 3306 };

/** MySQL's and the drivers' words for the modes. */
const TLS_ALIASES = new Map<string, TlsMode>([
  ['disabled', 'disable'],
  ['false', 'disable'],
  ['0', 'disable'],
  ['allow', 'prefer'],
  ['preferred', 'prefer'],
  ['required', 'require'],
  ['no-verify', 'require'],
  ['verify-identity', 'verify-full'],
  ['true', 'verify-full'],
  ['1', 'verify-full'],
]);
const TLS_PARAMETERS = new Set(['sslmode', 'ssl', 'tls', 'usessl']);

/** Other clients' tuning, which is often in a copied URL and changes nothing here. */
const IGNORED_PARAMETERS = new Set(
  `applicationname channelbinding connecttimeout connectionlimit pooltimeout pgbouncer schema supa
   charset characterencoding useunicode parsetime loc servertimezone allowpublickeyretrieval`.split(/\s+/),
);

/** The password runs to the last `@`, so one that was pasted with `#`, `/` or `@` unescaped still works. */
const SHAPE = /^(?:jdbc:)?([a-z]+)(?:\+\w+)?:\/\/([^:]*)(?::(.*))?@([^@]*)$/is;
const EXPECTED = 'expected postgres://USER:PASSWORD@HOST:PORT/DATABASE, or the same with mysql://';

/** No message quotes the URL, since it holds a password. */
export function parseSourceUrl(text: string): SourceUrl {
  const [, scheme = '', user, password = '', place] = SHAPE.exec(text) ?? [];
  const kind = KINDS.get(scheme.toLowerCase());
  const url = URL.parse(`source://${place}`);
  if (!kind || !user || !url?.hostname || url.hash) throw invalid('url', EXPECTED);
  const host = URL.parse(`http://${url.hostname}`)?.hostname.replace(/^\[|\]$/g, '');
  if (!host || !/^[\w.:-]+$/.test(host)) throw invalid('url', 'expected one host, by name or address');
  const database = unescaped(url.pathname.slice(1).replace(/\/$/, ''));
  if (!database && kind === 'postgres') throw invalid('url', 'name the database after the host: …/DATABASE');
  return {
    kind,
    user: unescaped(user),
    password: unescaped(password),
    host,
    port: Number(url.port) || DEFAULT_PORTS[kind],
    database,
    tls: tlsModeOf(url.searchParams),
  };
}

export function withoutPassword({ kind, user, host, port, database, tls }: SourceUrl): string {
  const server = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  return `${kind}://${encodeURIComponent(user)}@${server}/${encodeURIComponent(database)}${tls ? `?sslmode=${tls}` : ''}`;
}

function tlsModeOf(parameters: URLSearchParams): TlsMode | undefined {
  let mode: TlsMode | undefined;
  for (const [parameter, value] of parameters) {
    const name = parameter.toLowerCase().replaceAll(/[-_]/g, '');
    if (IGNORED_PARAMETERS.has(name)) continue;
    if (!TLS_PARAMETERS.has(name)) {
      const advice = /cert|ca$/.test(name) ? ', and a certificate goes in ca_certificate' : '';
      throw invalid(
        'url',
        `the parameter ${parameter.slice(0, 40)} is not supported. Only sslmode is${advice}`,
      );
    }
    const word = value.toLowerCase().replace('_', '-');
    mode = TLS_MODES.find((known) => known === word) ?? TLS_ALIASES.get(word);
    if (!mode) throw invalid('url', `sslmode must be one of ${TLS_MODES.join(', ')}`);
  }
  return mode;
}

function unescaped(text: string): string {
  // PostgreSQL's greeting is a list of NUL-terminated settings, so a NUL would add one.
  if (text.includes('%00')) throw invalid('url', 'must not contain a NUL character');
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
