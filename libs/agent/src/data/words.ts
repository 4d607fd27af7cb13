import { termsOf } from '@toolyard/documents/text';

/** Names are matched against the start of a question, however much is pasted after it. */
export const QUESTION_CHARS = 4000;

export const HAN = /\p{sc=Han}/u;

/** Where `orderDate`, `HTTPStatus` and `sales2024` part. */
const JOINT = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})/gu;

/** Stems, and pairs of Han characters. 活跃的客户 gives the same as 活跃客户. */
export function stemsOf(text: string): string[] {
  return [...new Set(termsOf(text.replace(JOINT, ' ').replaceAll('的', '')))];
}

/** Of a table's own name: nobody says the `tbl` of `tbl_orders`, or the 表 of 订单表. */
export function stemsOfName(name: string): string[] {
  return stemsOf(name.replace(/^(?:t|tb|tbl|dim|fct|fact|ods|dwd|dws|ads|stg)_|(?<=..)(?:信息表|表)$/i, ''));
}

/** They say what to do with the data, and seldom which data. */
const OPERATIONS = new Set(
  stemsOf(
    `all each every many much number count total sum average mean maximum minimum max min most least highest lowest
     largest smallest top list show give find return tell get display different distinct order sort ascending descending
     more less fewer greater than both only one two three per between out used table data please
     多少 哪些 哪个 什么 每个 各个 所有 一共 总共 平均 最高 最低 最多 最少 列出 查询 统计 显示 分别 数据`,
  ),
);
const OPERATION_WEIGHT = 0.3;

export function isOperation(word: string): boolean {
  return OPERATIONS.has(word) || stemsOf(word).every((stem) => OPERATIONS.has(stem));
}

/** Words that people and schemas use for the same thing. */
const ALIKE = [
  'customer client buyer',
  'employee staff worker personnel',
  'shop store',
  'country nation',
  'people person population',
  'language speak spoken',
  'product item goods',
  'supplier vendor',
  'revenue sales turnover',
  'salary wage pay',
  'movie film',
  'teacher instructor',
  'company firm organization',
  'car vehicle',
  'quantity qty',
  'amount amt',
  'department dept',
  'transaction txn',
  'account acct',
  '客户 顾客',
  '员工 职工 雇员',
  '商品 产品',
  '门店 店铺 商店',
  '地区 区域',
  '工资 薪资 薪水',
  '收入 营收 销售',
].map(stemsOf);
const ALIKE_WEIGHT = 0.8;

/** One word of a question: how much it counts, and how surely each spelling in a schema would mean it. */
export interface AskedWord {
  weight: number;
  spellings: Map<string, number>;
}

export function askedWords(question: string, weight = 1): AskedWord[] {
  const text = question.slice(0, QUESTION_CHARS);
  const stems = stemsOf(text);
  const asked = stems.map((stem) => {
    const alike = ALIKE.find((group) => group.includes(stem)) ?? [];
    return {
      weight: weight * (OPERATIONS.has(stem) || /^\d+$/.test(stem) ? OPERATION_WEIGHT : 1),
      spellings: new Map([...alike.map((other) => [other, ALIKE_WEIGHT] as const), [stem, 1]]),
    };
  });
  // "High schoolers" may be `highschooler`, and a Chinese name may be a single character.
  const words = text.match(/\p{sc=Latin}+/gu) ?? [];
  const joined = words.slice(1).map((word, index) => `${words[index]}${word}`.toLowerCase());
  const others = stemsOf([...joined, ...(text.match(/\p{sc=Han}/gu) ?? [])].join(' '));
  const extra = others.filter((stem) => !stems.includes(stem));
  return [...asked, ...extra.map((stem) => ({ weight, spellings: new Map([[stem, 1]]) }))];
}

/** The names that a statement or a definition holds, in lower case. */
export function identifiersIn(text: string): Set<string> {
  const lower = text.toLowerCase();
  const quoted = [...lower.matchAll(/["`]([^"`]+)["`]/g)].map(([, name = '']) => name);
  return new Set([...quoted, ...(lower.match(/[\p{L}\p{N}_$]+/gu) ?? [])]);
}
