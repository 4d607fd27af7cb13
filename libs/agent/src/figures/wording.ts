// The words and signs around a figure, in English and Chinese.

/** Each with its power of ten. A word may follow a space, and a letter may not. */
export const SCALE_WORDS: Record<string, number> = {
  thousand: 3,
  million: 6,
  billion: 9,
  trillion: 12,
  mn: 6,
  bn: 9,
  tn: 12,
  万亿: 12,
  千亿: 11,
  百亿: 10,
  亿: 8,
  億: 8,
  千万: 7,
  百万: 6,
  万: 4,
  萬: 4,
  千: 3,
};
export const SCALE_LETTERS: Record<string, number> = { k: 3, K: 3, m: 6, M: 6, B: 9, T: 12 };

/** 千 and 万 also start units, as in 千克. */
export const NOT_A_SCALE = '千[克米瓦卡帕]';

export const SHARES: Record<string, number> = {
  '%': 2,
  '‰': 3,
  percent: 2,
  'per cent': 2,
  'percentage points': 2,
  'percentage point': 2,
  pp: 2,
  个百分点: 2,
};

export const CURRENCY = String.raw`(?:\b(?:US|HK|NT|[ACS]))?\p{Sc}|\b(?:USD|EUR|GBP|JPY|CNY|RMB|HKD|INR)`;

/** Other letters after digits make a name, as in 3D, or an ordinal. */
export const UNITS =
  /^(x|[kmc]?[gm]|lbs?|oz|mi|ft|m?[lL]|[kKMGT]i?B|m?s|min|h|hrs?|d|yrs?|[kM]?Wh?|USD|EUR|GBP|CNY|RMB)$/;

export const HEDGES = {
  near: {
    before:
      /(\b(about|around|approx(imately|\.)?|roughly|some|circa|close to)|[~≈]|约|大概|约为|约有|约合|约占)[\s*_]*$/i,
    after: /^[\s*_]*(or so\b|\p{Script=Han}{0,2}(左右|上下))/u,
  },
  above: {
    before: /(\b(over|above|more than|at least)|超过?了?|逾|至少)[\s*_]*$/i,
    after: /^(\+|多|余|\p{Script=Han}?以上)/u,
  },
  below: { before: /(\b(nearly|almost|under|below|less than)|近|不到|不足)[\s*_]*$/i, after: /(?!)/ },
};

/** Before a number that counts a result's rows, as in "first of 12". */
export const COUNTING = /(\b(of|among|all|the|top|other)|[共这在前]|全部|所有)[\s*]*$/;

/** After a number that stands by itself, with no unit or noun. */
export const CLAUSE_END = /^[\s*_]*($|[.,;|)。，；、）]|for\b)/;

export const MONTHS = [
  'January',
  'February',
  'March',
  'April',
  'May',
  'June',
  'July',
  'August',
  'September',
  'October',
  'November',
  'December',
];

export const RANK_HEADING = /^(#|rank|no\.?|position|排名|名次|序号)?$/i;

/** How a column's name says that its values are in thousands or more. The first that matches counts. */
export const COLUMN_SCALES: [RegExp, number][] = [
  [/亿|(^|[\W_])yi($|[\W_])/i, 8],
  [/百万|million|(^|[\W_])(m|mn)($|[\W_])/i, 6],
  [/万|(^|[\W_])wan($|[\W_])/i, 4],
  [/千元|thousand|(^|[\W_])k($|[\W_])/i, 3],
  [/billion|(^|[\W_])bn($|[\W_])/i, 9],
];
