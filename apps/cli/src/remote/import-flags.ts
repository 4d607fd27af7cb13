/** Quoted text is the user's own, and may spell a field's name. */
const FIELDS =
  /"[^"]*"|\b(?:header_rows|keep_totals|date_order|decimal_mark|if_exists)\b|(?<=\bset |\bor )(?:types|separator)\b/g;

const PHRASES: [RegExp, string][] = [
  [/The field types\b/, '--types'],
  [/\bset types to \{"([^"]+)": "(\w+)"\}/, 'add --types $1=$2'],
  [/\bPass its encoding\b/, 'Pass its encoding with --encoding'],
  [/\bGive this one another name\b/, 'Give this one another --name'],
  [/\bkept its is_writable\b/, 'kept its read-only setting'],
];

/** The server's messages about an upload name the API's fields. This names the flags in their place. */
export function withFlags(message: string): string {
  return PHRASES.reduce((text, [phrase, words]) => text.replace(phrase, words), message).replace(
    FIELDS,
    (found) => (found.startsWith('"') ? found : `--${found.replace('_', '-')}`),
  );
}
