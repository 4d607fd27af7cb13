/** Characters `start` to `end` of one of a page's pieces of text. */
interface Span {
  piece: number;
  start: number;
  end: number;
}

/** A page breaks its lines and hyphenates where a passage doesn't, so only letters and digits are compared. */
function lettersOf(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N}]/gu, '');
}

/** Where the sentences stand among the pieces. One that the page has twice is left out, since either could be meant. */
export function locate(pieces: string[], sentences: string[]): Span[] {
  let letters = '';
  const places: Span[] = [];
  for (const [piece, text] of pieces.entries()) {
    for (const { 0: character, index } of text.matchAll(/./gsu)) {
      letters += lettersOf(character);
      while (places.length < letters.length)
        places.push({ piece, start: index, end: index + character.length });
    }
  }
  return sentences.flatMap((sentence) => {
    const wanted = lettersOf(sentence);
    const at = letters.indexOf(wanted);
    if (!wanted || at < 0 || letters.includes(wanted, at + 1)) return [];
    const spans = new Map<number, Span>();
    for (const place of places.slice(at, at + wanted.length))
      spans.set(place.piece, { ...place, start: spans.get(place.piece)?.start ?? place.start });
    return [...spans.values()];
  });
}
