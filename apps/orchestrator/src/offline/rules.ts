import { JsonObject } from '@toolyard/contracts';
import { listDocuments, makeMindmap, quoteDocuments } from './document-plans.js';
import { paragraphs } from './markdown.js';
import { call, type Captures, type Plan, type Rule, type Situation } from './plan.js';
import { EDIT } from './queries.js';
import {
  describeTables,
  editCell,
  listTables,
  queryTable,
  runSql,
  runVerified,
  showRows,
} from './table-plans.js';

/** The rules compare every word with every column, on the event loop. */
const MAX_QUESTION_CHARS = 500;

const SMALL_TALK =
  /^(\/?help|hi|hello|hey|thanks|thank you|who are you|what can you do|你好|您好|谢谢|帮助|你是谁|你(能|会|可以)做什么)\P{L}*$/iu;
const WHICH_DOCUMENTS =
  /\b(which|what|list|show|how many)( (me|all|are|of|the|my))* (documents|files)\b(?! (say|mention))|(哪些|什么|列出|几个|多少)(所有|我的|的)*(文档|文件)\P{L}*$|文[档件]列表/iu;
const WHICH_COLUMNS =
  /\b(which|what|list|show|how many|the)( (me|all|are|of|the|my))* (columns|fields)\b|^(columns|fields)\b|^describe (the |table )?\S+( table)?$|\bwhat('s| is) in .*\btable\b|\b(schema|structure) (of|for)\b|(哪些|什么|多少)(列|字段)|的(列|字段|结构)\P{L}*$|表结构/iu;
const WHICH_TABLES =
  /\b(which|what|list|show|how many)( (me|all|are|of|the|my))* tables( (do (i|we) have|are there|exist|are available|please))?\P{L}*$|^(my )?tables\P{L}*$|\bwhat data (do (i|we|you) have|is there)\P{L}*$|^(请|我们?|一共|总共|现在|都|有)*(哪些|什么|列出|几[个张]|多少[个张]?)(所有|我的|的)*(数据)?表格?\P{L}*$/iu;
const ABOUT_A_TABLE =
  /\b(total|sum|average|avg|mean|median|count|how (many|much)|number of|m(ax|in)(imum)?|\w+est|most|top|bottom|by|per|each|every|across|(dai|month|year)ly|show|list|see|look)\b|[总均各每按最前几数看]|合计|[求之]和|多少|不同|显示|列出/i;
const ANYTHING = /^/;

/** Tried in order, until one matches and gives an answer. */
const RULES: [RegExp, Rule][] = [
  [/^\/tables(?![\w-])/, listTables],
  [/^\/sql(?![\w-])\s*(?<sql>[^]*)/, runSql],
  [/^\/(?<tool>[\w-]+)\s*(?<json>[^]*)/, runTool],
  [EDIT.english, editCell],
  [EDIT.chinese, editCell],
  [/\bmind[ -]?maps?\b|思维导图|脑图/i, makeMindmap],
  [WHICH_DOCUMENTS, listDocuments],
  [WHICH_COLUMNS, describeTables],
  [WHICH_TABLES, listTables],
  [ABOUT_A_TABLE, queryTable],
  [ANYTHING, quoteDocuments],
];

export function* answer(situation: Situation): Plan {
  const { question, phrases, offered, data } = situation;
  if (data?.verified) return yield* runVerified(situation, data.verified);
  if (question.length > MAX_QUESTION_CHARS && !question.startsWith('/'))
    return phrases.tooLong(MAX_QUESTION_CHARS);
  if (SMALL_TALK.test(question)) return phrases.help;
  if (offered.size === 0) return paragraphs(phrases.noTools, phrases.help);
  for (const [pattern, rule] of RULES) {
    const match = pattern.exec(question);
    const text = match ? yield* rule(situation, match.groups ?? {}) : undefined;
    if (text !== undefined) return text;
  }
  return paragraphs(phrases.notUnderstood, phrases.help);
}

function* runTool({ phrases }: Situation, { tool = '', json }: Captures): Plan {
  let input: JsonObject;
  try {
    input = JsonObject.parse(JSON.parse(json || '{}'));
  } catch {
    return phrases.badArguments;
  }
  const { status: _status, message, ...details } = yield* call(tool, input);
  const dump = Object.keys(details).length > 0 && `\`\`\`json\n${JSON.stringify(details, null, 2)}\n\`\`\``;
  const text = typeof details.result === 'string' ? details.result : dump;
  return paragraphs(message, showRows(details, phrases) ?? text);
}
