import { ToolyardError } from '@toolyard/client';

/** Puts a password that was typed on its own into the URL, where it needs escapes that few people know. */
export function withPassword(url: string, password: string): string {
  if (!password) return url.trim();
  const [, start, rest] = /^([\w+]+:\/\/[^:/]+)(?::[^/]*)?(@[^@/]*(?:\/.*)?)$/.exec(url.trim()) ?? [];
  if (!start) throw new ToolyardError({ code: 'url_without_user', message: '' });
  return `${start}:${encodeURIComponent(password)}${rest}`;
}

export function settingsText(settings: Record<string, string>): string {
  return Object.entries(settings)
    .map(([setting, attribute]) => `${setting} = ${attribute}`)
    .join('\n');
}

/** A line that can't be read is refused: left out, it would leave rows unprotected. */
export function parseSettings(lines: string[]): Record<string, string> {
  return Object.fromEntries(
    lines.map((line) => {
      const [, setting, attribute] = /^([^\s=]+)\s*=\s*(.+)$/.exec(line) ?? [];
      if (!setting || !attribute) throw new ToolyardError({ code: 'invalid_setting', message: line });
      return [setting, attribute];
    }),
  );
}
