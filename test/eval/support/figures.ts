// Seeded answers over real results, each once as it should be and once with one figure corrupted.
import { traceFigures } from '@toolyard/agent';
import { type Random, seeded } from '../../drill/random.js';

export interface Answered {
  db: string;
  question: string;
  result: { columns: string[]; rows: (string | number | boolean | null)[][] };
}

type Language = 'en' | 'zh';
type Spelling = (value: number) => string | false;

/** The tracer was tuned on the other two databases. */
const HELD_OUT = ['geography', 'scholar'];
const ANSWERS_PER_RESULT = 60;
const ROWS_TOLD = 5;

const round = (value: number, places: number, useGrouping = true) =>
  value.toLocaleString('en', { maximumFractionDigits: places, useGrouping });
const COMMON: Spelling[] = [
  (value) => round(value, 6, false),
  (value) => round(value, 2),
  (value) => value >= 1 && `**${round(value, 1)}**`,
  (value) => value > 0 && value < 1 && `${round(100 * value, 1)}%`,
];
const SPELLINGS: Record<Language, Spelling[]> = {
  en: [
    ...COMMON,
    (value) => value >= 100 && `$${round(value, 2)}`,
    (value) => value >= 1e6 && `${round(value / 1e6, 1)} million`,
    (value) => value >= 1e4 && value < 1e6 && `${round(value / 1e3, 1)}k`,
    (value) => value >= 1000 && `about ${round(Number(value.toPrecision(2)), 0)}`,
  ],
  zh: [
    ...COMMON,
    (value) => value >= 100 && `¥${round(value, 2)}`,
    (value) => value >= 1e8 && `${round(value / 1e8, 2)}亿`,
    (value) => value >= 1e4 && `${round(value / 1e4, 1, false)}万`,
    (value) => value >= 1000 && `约${Number(value.toPrecision(2))}`,
  ],
};

/** How models get a figure wrong. */
const CORRUPTIONS: Record<string, (value: number, random: Random, column: number[]) => number> = {
  'a digit changed': (value, { pick }) => {
    const digits = round(value, 2, false).split('');
    const at = pick(digits.flatMap((digit, index) => (/\d/.test(digit) ? [index] : [])));
    return Number(digits.with(at, String((Number(digits[at]) + pick([1, 2, 3, 5, 7, 9])) % 10)).join(''));
  },
  'digits swapped': (value) => Number(round(value, 2, false).replace(/(\d)(\d)/, '$2$1')),
  'a power of ten': (value, { pick }) => value * pick([0.1, 10, 100, 10_000]),
  'a bad sum': (value, { between }) => {
    const wrong = value * between(0.5, 1.5);
    return Number.isInteger(value) ? Math.round(wrong) : wrong;
  },
  "another row's": (_value, { pick }, column) => pick(column),
};

type Line = (label: string, figure: string, index: number) => string;
const LAYOUTS: Record<Language, [opening: string, line: Line][]> = {
  en: [
    ['Here are the results:\n\n', (label, figure, index) => `${index + 1}. **${label}**: ${figure}\n`],
    ['| Name | Value |\n| --- | --- |\n', (label, figure) => `| ${label} | ${figure} |\n`],
    ['I ran the query. ', (label, figure) => `${label} has ${figure}. `],
    ['In short, ', (label, figure) => `it is ${figure} for ${label}; `],
  ],
  zh: [
    ['查询结果如下：\n\n', (label, figure, index) => `${index + 1}、${label}：${figure}\n`],
    ['| 名称 | 数值 |\n| --- | --- |\n', (label, figure) => `| ${label} | ${figure} |\n`],
    ['根据查询，', (label, figure) => `${label}为${figure}，`],
    ['结果显示：', (label, figure) => `其中${label}（${figure}）。`],
  ],
};

const isNumeric = (cell: unknown) => /^-?\d+(\.\d+)?$/.test(String(cell));

function* trials({ question, result }: Answered, language: Language) {
  const { columns, rows } = result;
  const column = columns.findLastIndex(
    (_, index) => rows.length > 0 && rows.every((row) => isNumeric(row[index])),
  );
  if (column < 0) return;
  const values = rows.map((row) => Number(row[column]));
  const labels = rows.map((row) =>
    String(row.find((_, index) => index !== column) ?? (language === 'en' ? 'the answer' : '结果')),
  );
  const grounds = () => ({
    results: [{ callId: 'call', shown: JSON.stringify(result) }],
    citations: [],
    told: [question],
    today: '2026-01-15',
  });

  for (let nth = 0; nth < ANSWERS_PER_RESULT; nth++) {
    const random = seeded(question, language, nth);
    const [opening, line] = random.pick(LAYOUTS[language]);
    const told = values.slice(0, ROWS_TOLD);
    const spellings = told.map((value) => random.pick(SPELLINGS[language].filter((spell) => spell(value))));
    const figures = told.map((value, row) => spellings[row]!(value) as string);
    const write = (all: string[]) =>
      opening + all.map((figure, row) => line(labels[row]!, figure, row)).join('');
    yield { kind: 'right', flagged: traceFigures(write(figures), grounds).map(({ traced }) => !traced) };

    const row = Math.floor(random.next() * told.length);
    const [kind, corrupt] = random.pick(Object.entries(CORRUPTIONS));
    const wrong = corrupt(told[row]!, random, values);
    const text = spellings[row]!(wrong) || round(wrong, 2);
    // What is written the same, or is the right value to fewer places, is no corruption.
    if (text === figures[row] || COMMON.some((spell) => spell(told[row]!) === text)) continue;
    const start = write(figures.with(row, '\0')).indexOf('\0');
    const found = traceFigures(write(figures.with(row, text)), grounds);
    yield {
      kind,
      flagged: [
        found.some((figure) => !figure.traced && figure.start >= start && figure.start < start + text.length),
      ],
    };
  }
}

function share(flags: boolean[]) {
  const percent = (100 * flags.filter(Boolean).length) / flags.length;
  return { percent, text: `${percent.toFixed(1)}% of ${flags.length}` };
}

export function evaluateFigures(answered: Answered[], heldOut = true) {
  const chosen = answered.filter(({ db }) => HELD_OUT.includes(db) === heldOut);
  const byLanguage = (['en', 'zh'] as const).map((language) => {
    const all = chosen.flatMap((each) => [...trials(each, language)]);
    const flags = (wanted: (kind: string) => boolean) =>
      share(all.filter(({ kind }) => wanted(kind)).flatMap(({ flagged }) => flagged));
    const [right, corrupted] = [flags((kind) => kind === 'right'), flags((kind) => kind !== 'right')];
    console.log(`Figures flagged (${language}): ${corrupted.text} corrupted, ${right.text} right`);
    for (const name of Object.keys(CORRUPTIONS))
      console.log(`  ${name}: ${flags((kind) => kind === name).text}`);
    return corrupted.percent >= 95 && right.percent <= 2;
  });
  return byLanguage.every(Boolean);
}
