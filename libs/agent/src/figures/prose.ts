import { CITATION_MARK } from '../citations.js';
import { RANK_HEADING } from './wording.js';

/** Digits in these state nothing about the data. */
const NOT_PROSE = [
  // A block with no language, or a span with nothing but a number, may well hold figures.
  /^[ \t>]*(```|~~~)(?:(?!te?xt|csv|json|markdown|md)\w|\s*(?:SELECT|WITH)\b)[^]*?(?:^[ \t>]*\1|(?![^]))/gm,
  /`(?!\p{Sc}?\d[\d.,]* ?[A-Za-z]{1,8}`)[^`\n]*[A-Za-z_][^`\n]*`/gu,
  /\d\ufe0f?\u20e3|\b(?:UTC|GMT) ?[+-]\d\d?(?::\d\d)?|\b24\/7\b/g,
  /\b(?:Step|Table|Figure|Option|[Ss]ection|[Cc]hapter|[Pp]age|[Vv]ersion|ISO|PostgreSQL|MySQL|Python) \d+(?:\.\d+)*(?![\d%]|,\d)/g,
  /(?:步骤|方案) ?\d(?![\d.,%万亿])|(?<=[:;：；] ?)[(（]\d[)）](?= ?\p{L})/gu,
  /\]\([^\s)]*\)|\bhttps?:\/\/[!-~]+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.]+/g,
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/g,
  /(?:#|\bNo\. ?)\d\d?(?![\d,.]*\d)/g,
  CITATION_MARK,
];

const LIST_MARKER =
  /^((?:[ \t>#*+\p{Extended_Pictographic}-]|\ufe0f)*[(（]?)(\d{1,3})(?:(?:\.\d\d?)*[.)]\**(?= +\S)|[、）]|\.(?=\p{Script=Han}))/gmu;
const TABLE = /^[ \t]*\|(?<heading>[^|\n]*)\|.*\n[ \t]*\|[-:| ]+(?:\n[ \t]*\|.*)+/gm;

/** No figure reads across it, and it keeps the offsets. */
export const blank = (text: string): string => '\n'.repeat(text.length);

/** A number that goes on from no earlier marker is a figure, as in "285. That is all of them." */
function withoutListMarkers(text: string): string {
  const expected = new Set([1]);
  return text.replaceAll(LIST_MARKER, (marker, _indent, digits: string) => {
    if (!expected.has(Number(digits))) return marker;
    expected.add(Number(digits) + 1);
    return blank(marker);
  });
}

function withoutRanks(text: string): string {
  return text.replaceAll(TABLE, (table, heading: string) =>
    RANK_HEADING.test(heading.replaceAll('*', '').trim())
      ? table.replaceAll(/^[ \t]*\|[ *\p{Extended_Pictographic}]*\d{1,3}[ *.]*(?=\|)/gmu, blank)
      : table,
  );
}

/** Full-width digits and signs as their plain ones, one for one. */
export function narrow(text: string): string {
  return text.replaceAll(/[０-９％．＋－]|(?<=[０-９])，(?=[０-９]{3}(?![０-９]))/g, (character) =>
    character.normalize('NFKC'),
  );
}

/** In lower case and with one kind of dash, one for one. İ is the one letter that is longer in lower case. */
export function folded(text: string): string {
  return text
    .replaceAll('İ', 'i')
    .replaceAll(/[–—~～]/g, '-')
    .toLowerCase();
}

/** An answer with all that is no statement blanked out: code, links, citation marks, list markers and ranks. */
export function proseOf(answer: string): string {
  return NOT_PROSE.reduce(
    (text, pattern) => text.replaceAll(pattern, blank),
    withoutListMarkers(withoutRanks(narrow(answer))),
  );
}
