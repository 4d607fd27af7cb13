import type { Breakage } from '@toolyard/contracts';
import type { DataIndex, IndexedTable } from './data-index.js';
import { checkNeeds, type KnownQuery } from './query-needs.js';
import { HAN, OPERATION_WEIGHT, OPERATIONS, stemsOf } from './words.js';

/** A query that shares less than this of its words with the question would mislead more than guide. */
const LEAST_LIKENESS = 0.3;
const CLOSEST = 3;

/** Two Han characters make about one word. */
const CHARACTER_WEIGHT = 0.5;
const HAN_FILLER = new RegExp(
  [...[...OPERATIONS].filter((word) => HAN.test(word)), '[的了是有在和与及个几吗呢请我们各按每]'].join('|'),
  'g',
);

/** Chinese goes by characters here. Of a short question's pairs, too many span two words. */
function wordsToCompare(question: string): string[] {
  const characters = question.replaceAll(HAN_FILLER, '').match(/\p{sc=Han}/gu) ?? [];
  return [...stemsOf(question).filter((stem) => !HAN.test(stem)), ...new Set(characters)];
}

function ownWeight(word: string): number {
  if (HAN.test(word)) return CHARACTER_WEIGHT;
  return OPERATIONS.has(word) || /^\d+$/.test(word) ? OPERATION_WEIGHT : 1;
}

/** "How many" alone, or one character, is nothing in common. */
function namesSomething(words: string[]): boolean {
  return words.some((word) => ownWeight(word) === 1) || words.filter((word) => HAN.test(word)).length > 1;
}

export interface IndexedQuery extends KnownQuery {
  /** Its source's name, for `execute_sql`. */
  source: string | undefined;
  tables: IndexedTable[];
  broken: Breakage | null;
}

/** The same for two spellings of one question. Marks inside it stay, since `> 5` is not `< 5`. */
export function questionKey(question: string): string {
  return question
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/\s+/g, ' ')
    .replace(/ ?[?.!。]{1,3} ?$/, '')
    .trim();
}

/** The same for two layouts of one statement. */
export function statementKey(sql: string): string {
  return sql.replaceAll(
    /('[^']*'|"[^"]*"|`[^`]*`)|[\s;]+|\p{Lu}/gu,
    (part, quoted: string | undefined) => quoted ?? (/^[\s;]/.test(part) ? '' : part.toLowerCase()),
  );
}

/** A workspace's verified queries, checked against its tables as they are now. */
export class QueryIndex {
  readonly all: IndexedQuery[];
  private readonly usable: { query: IndexedQuery; words: string[] }[];
  private readonly byQuestion: Map<string, IndexedQuery>;
  private readonly questionsWith = new Map<string, number>();

  constructor(data: DataIndex, queries: KnownQuery[]) {
    this.all = queries.map((query) => ({
      ...query,
      source: data.sources.find(({ id }) => id === query.source_id)?.name ?? undefined,
      ...checkNeeds(data, query),
    }));
    this.byQuestion = new Map(this.all.map((query) => [questionKey(query.question), query]));
    this.usable = this.all.flatMap((query) =>
      query.broken ? [] : { query, words: wordsToCompare(query.question) },
    );
    for (const word of this.usable.flatMap(({ words }) => words))
      this.questionsWith.set(word, (this.questionsWith.get(word) ?? 0) + 1);
  }

  byId(id: string): IndexedQuery | undefined {
    return this.all.find((query) => query.id === id);
  }

  /** The one with this very question, broken or not. */
  asking(question: string): IndexedQuery | undefined {
    return this.byQuestion.get(questionKey(question));
  }

  /** Best first. `withheldId` leaves out that query, and any other with the same statement or question. */
  closestTo(question: string, withheldId?: string): IndexedQuery[] {
    if (this.usable.length === 0) return [];
    const withheld = withheldId === undefined ? undefined : this.byId(withheldId);
    // It may have been deleted and saved again while an evaluation runs.
    const namesake = withheldId === undefined ? undefined : this.asking(question);
    const withheldKeys = [withheld, namesake].flatMap((query) => (query ? statementKey(query.sql) : []));
    const asked = new Set(wordsToCompare(question));
    const askedWeight = this.weightOf([...asked]);
    return this.usable
      .flatMap(({ query, words }) => {
        const shared = words.filter((word) => asked.has(word));
        if (!namesSomething(shared)) return [];
        const likeness = this.weightOf(shared) / Math.sqrt(askedWeight * this.weightOf(words));
        return likeness >= LEAST_LIKENESS ? { query, likeness } : [];
      })
      .filter(({ query }) => withheldKeys.length === 0 || !withheldKeys.includes(statementKey(query.sql)))
      .sort((a, b) => b.likeness - a.likeness)
      .slice(0, CLOSEST)
      .map(({ query }) => query);
  }

  /** A word counts more the fewer questions have it. */
  private weightOf(words: string[]): number {
    const rarity = (word: string): number =>
      Math.log(2 + this.usable.length / (this.questionsWith.get(word) ?? 1));
    return words.reduce((sum, word) => sum + rarity(word) * ownWeight(word), 0);
  }
}
