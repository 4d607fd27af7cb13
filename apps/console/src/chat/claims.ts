const SEPARATOR = '\0';

/** What a citation's marker or a figure stands for: the text of its quotation, row or paragraph, since the last marker. */
export function claimBefore(marker: Element): string {
  const row = marker.closest('tr');
  const block = row ?? marker.closest('blockquote') ?? marker.closest('li, p, h2, h3');
  if (!block) return '';
  const range = document.createRange();
  range.selectNodeContents(block);
  if (!row) range.setEndAfter(marker);

  const copy = range.cloneContents();
  for (const other of copy.querySelectorAll('.citation')) other.replaceWith(row ? '' : SEPARATOR);
  for (const part of copy.querySelectorAll('p, li, td')) part.append(row ? ' ' : '\n');
  const claims = (copy.textContent ?? '').split(SEPARATOR).filter((text) => /[\p{L}\p{N}]/u.test(text));
  return claims.at(-1)?.trim() ?? '';
}
