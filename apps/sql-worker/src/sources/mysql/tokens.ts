import { mistake, refusal } from '../../sql-failure.js';

export interface Token {
  kind: 'word' | 'name' | 'string' | 'comment' | 'mark';
  start: number;
  end: number;
  /** A word in lower case, or a mark. Empty for anything quoted. */
  code: string;
  /** A word as written, or what the quotes hold. */
  text: string;
}

/** As the server reads it, under the session's `sql_mode`. Two dashes start a comment only before a space. */
const TOKEN =
  /(?<space>[ \t\r\n]+)|(?<comment>(?:#|--(?=[ \t\r\n]|$))[^\n]*|\/\*.*?\*\/)|(?<string>'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*")|(?<name>`(?:[^`]|``)+`)|(?<word>[\p{L}\p{M}\p{N}_$]+)|(?<mark>\|\||(?!\/\*)[(),.;*+\-/%<>=!&|^~])/suy;
const KINDS = ['comment', 'string', 'name', 'word', 'mark'] as const;
const NUMBER = /^(\d+(e\d*)?|0x[\da-f]+|0b[01]+)$/;

const UNREADABLE: [RegExp, string][] = [
  [/^```/, 'Send the statement alone, without the backticks of a Markdown code fence'],
  [/^['"`]|^\/\*/, 'A quote or comment is never closed'],
  [/^::/, 'MySQL has no :: cast. Use CAST(value AS type)'],
  [/^@|^:=/, 'Variables are not allowed. Use a window function or a WITH clause'],
  [/^[?:]/, 'Parameters are not allowed. Write the value in the statement'],
  [/^\[/, 'MySQL quotes names with backticks, not with square brackets'],
  [/^[^ -~]/, 'This character is not SQL. Use ASCII spaces and punctuation, or put the name in backticks'],
];

/** Refuses whatever the server and the parser might split in different places. */
export function tokenize(sql: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start < sql.length; start = TOKEN.lastIndex) {
    TOKEN.lastIndex = start;
    const match = TOKEN.exec(sql);
    if (!match || sql.startsWith('```', start)) {
      const rest = sql.slice(start, start + 3);
      const why = UNREADABLE.find(([pattern]) => pattern.test(rest))?.[1] ?? 'This character is not allowed';
      throw refusalAt(sql, start, why);
    }
    const kind = KINDS.find((each) => match.groups?.[each] !== undefined);
    if (!kind) continue;
    const [written] = match;
    const isQuoted = kind === 'name' || kind === 'string';
    const text = isQuoted
      ? written.slice(1, -1).replaceAll(written.charAt(0).repeat(2), written.charAt(0))
      : written;
    const token = {
      kind,
      start,
      end: start + written.length,
      text,
      code: isQuoted ? '' : written.toLowerCase(),
    };
    if (kind === 'comment' && /^\/\*(!|\+|M!)/i.test(written))
      throw refusal('Comments that the server would run, and optimizer hints, are not allowed.');
    if (kind === 'word' && runsIntoNumber(token, sql))
      throw refusalAt(
        sql,
        start,
        'Put a space after a number, and backticks around a name that starts with a digit',
      );
    tokens.push(token);
  }
  return tokens;
}

/** The server reads `1e1from` and `1.from` as two tokens. */
function runsIntoNumber({ code, start }: Token, sql: string): boolean {
  if (/^\d/.test(code)) return !NUMBER.test(code);
  return /(?<![\p{L}\p{N}_$])\d+\.$/u.test(sql.slice(Math.max(0, start - 70), start));
}

export function refusalAt(sql: string, offset: number, message: string): Error {
  return mistake('sql_refused', sql, { message, position: Array.from(sql.slice(0, offset)).length + 1 });
}
