// A question or a passage may spell out a number that the answer gives in digits.

const SMALL =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const ENGLISH = new RegExp(
  `\\b(?:(${TENS.join('|')})(?:[- ](${SMALL.slice(1, 10).join('|')}))?|(${SMALL.join('|')}))\\b`,
  'g',
);

const CHINESE_DIGITS = '零一二三四五六七八九';
const CHINESE_PLACES: Record<string, number> = { 十: 10, 百: 100, 千: 1000 };
const CHINESE = /(?<!\d)[一二两三四五六七八九十][零一二两三四五六七八九十百千万亿]{0,15}/g;

function chineseValue(text: string): number {
  for (const [sign, worth] of [
    ['亿', 1e8],
    ['万', 1e4],
  ] as const) {
    const at = text.lastIndexOf(sign);
    if (at >= 0) return chineseValue(text.slice(0, at)) * worth + chineseValue(text.slice(at + 1));
  }
  let [total, digit] = [0, 0];
  for (const character of text.replaceAll('两', '二')) {
    const place = CHINESE_PLACES[character];
    if (place) [total, digit] = [total + (digit || 1) * place, 0];
    else digit = CHINESE_DIGITS.indexOf(character);
  }
  return total + digit;
}

export function spelledNumbers(text: string): number[] {
  const english = Array.from(text.toLowerCase().matchAll(ENGLISH), ([, tens, ones, small = '']) =>
    tens ? 10 * (TENS.indexOf(tens) + 2) + SMALL.indexOf(ones ?? 'zero') : SMALL.indexOf(small),
  );
  const chinese = Array.from(text.matchAll(CHINESE), ([written]) => chineseValue(written));
  // "Which one" and 查一下 count nothing.
  return [...english, ...chinese].filter((value) => value !== 1);
}
