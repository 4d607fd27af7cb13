const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303F\uFF00-\uFFEF]/u;
const NUMERAL = String.raw`[一二三四五六七八九十百\d]+`;
const MAX_HEADING_WIDTH = 80;

const NUMBERED_HEADINGS: [pattern: RegExp, level: number][] = [
  [new RegExp(String.raw`^(?:第${NUMERAL}(?:[章篇]|部分)|(?:Chapter|Part|Appendix) [\dA-Z]{1,4}\b)`), 1],
  [new RegExp(`^(?:第${NUMERAL}节|[一二三四五六七八九十]+、)`), 2],
  [/^[（(][一二三四五六七八九十]+[）)]/, 3],
  [/^\d{1,2}\.\d{1,2}\.\d{1,2}\.?\s+[\p{Lu}\p{sc=Han}]/u, 4],
  [/^\d{1,2}\.\d{1,2}\.?\s+[\p{Lu}\p{sc=Han}]/u, 3],
];

/** Undoes line wrapping: a split word is made whole, and Chinese is joined with no space. */
export function joinLines(lines: string[]): string {
  const filled = lines.map((line) => line.trim()).filter(Boolean);
  return filled
    .map((line, i) => {
      const next = filled[i + 1];
      if (next === undefined || (WIDE.test(line.slice(-1)) && WIDE.test(next.charAt(0)))) return line;
      // With a space, 12 and 300 would read as twelve thousand three hundred.
      if (/\d/.test(line.slice(-1)) && /^\d{3}(?!\d)/.test(next)) return `${line}\n`;
      if (!/^[\p{L}\d][-–]$/u.test(line.slice(-2))) return `${line} `;
      // The hyphen of "pre- and post-sale" splits no word.
      if (/^(?:and|or) /.test(next)) return `${line} `;
      // A compound is broken at its own hyphens.
      const isCompound = /-\p{L}+-$/u.test(line.slice(-30));
      return !isCompound && /^\p{Ll}-\p{Ll}$/u.test(line.slice(-2) + next.charAt(0))
        ? line.slice(0, -1)
        : line;
    })
    .join('');
}

/** In columns, of which a Chinese character takes two. */
export function widthOf(line: string): number {
  return (line.length + Buffer.byteLength(line)) / 2;
}

export function startsListItem(line: string): boolean {
  return /^\s*(?:[-*]\s|[•·▪●]|\d{1,2}[.)]\s|\d{1,2}、|[（(]\w{1,2}[）)])/.test(line);
}

export function endsSentence(line: string): boolean {
  return /[.!?:;。！？：；]["”’)]?$/.test(line.slice(-2));
}

/** Short, and neither a sentence, a table row nor a line of a table of contents. */
export function couldBeHeading(line: string): boolean {
  return (
    widthOf(line) <= MAX_HEADING_WIDTH &&
    /\p{L}{2}/u.test(line) &&
    !/[.,;:。，；：]$|。|\S{4}\t| \| |\. ?\. ?\.|…/.test(line)
  );
}

/** The level of a heading such as "2.1 Scope" or "三、预算". A bare "2." is as likely to start a list item. */
export function levelByNumbering(line: string): number | undefined {
  return couldBeHeading(line) ? NUMBERED_HEADINGS.find(([pattern]) => pattern.test(line))?.[1] : undefined;
}
