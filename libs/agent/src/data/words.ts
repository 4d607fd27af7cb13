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
export const OPERATIONS = new Set(
  stemsOf(
    `all each every many much number count total sum average mean maximum minimum max min most least highest lowest
     largest smallest top list show give find return tell get display different distinct order sort ascending descending
     more less fewer greater than both only one two three per between out used table data please
     多少 哪些 哪个 什么 每个 各个 所有 一共 总共 平均 最高 最低 最多 最少 列出 查询 统计 显示 分别 数据`,
  ),
);
export const OPERATION_WEIGHT = 0.3;

export function isOperation(word: string): boolean {
  return OPERATIONS.has(word) || stemsOf(word).every((stem) => OPERATIONS.has(stem));
}

/** Any table with a date can answer for a period, and a light verb says nothing. */
const UNTELLING = new Set(
  stemsOf(
    `got made make had took take came went far now last previous next past ago today yesterday day week month quarter year
     daily weekly monthly yearly january february march april may june july august september october november december
     今年 去年 本月 上月 本周 上周 今天 昨天 季度`,
  ),
);

export function namesNoTable(stem: string): boolean {
  return UNTELLING.has(stem) || /^\d+$/.test(stem) || isOperation(stem);
}

/** Words that people and schemas use for the same thing. Many teams ask in Chinese about tables named in English. */
const ALIKE = [
  'customer client buyer 客户 顾客',
  'employee staff worker personnel 员工 职工 雇员',
  'shop store 门店 店铺 商店',
  'country nation 国家',
  'people person population',
  'language speak spoken',
  'product item goods 商品 产品',
  'supplier vendor 供应',
  'revenue sales turnover 收入 营收 销售',
  'salary wage pay 工资 薪资 薪水',
  'movie film',
  'teacher instructor 教师 老师',
  'company firm organization 公司 企业',
  'car vehicle 车辆',
  'quantity qty 数量',
  'amount amt 金额',
  'department dept 部门',
  'transaction txn 交易',
  'account acct 账户',
  'region 地区 区域',
  'category 类别 品类 分类',
  'payment 支付 付款',
  'shipment 发货 物流',
  ...`order 订单, user 用户, member 会员, city 城市, province 省份, price 价格, cost 成本, profit 利润, invoice 发票, refund 退款,
    inventory 库存, warehouse 仓库, contract 合同, project 项目, ticket 工单, channel 渠道, brand 品牌, budget 预算,
    subscription 订阅, review 评价, student 学生, course 课程`.split(','),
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
