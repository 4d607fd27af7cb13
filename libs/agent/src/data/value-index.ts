import { isStopWord, wordsOf } from '@toolyard/documents/text';
import { append } from './append.js';
import type { IndexedTable } from './data-index.js';
import { isOperation, QUESTION_CHARS } from './words.js';

/** Of a workspace. Each column gives its commonest first. */
const INDEXED_VALUES = 200_000;
/** A Han character counts as one. */
const LONGEST_VALUE_WORDS = 24;

/** People say Acme for Acme Ltd, and 北京 for 北京市. */
const UNSAID_ENDING =
  /(?: (?:inc|ltd|llc|plc|corp|corporation|co|company|limited|gmbh|ag|市|省|区|县|股 份|有 限|责 任|公 司|集 团))+$/;

export interface StoredValue {
  table: IndexedTable;
  column: string;
  value: string;
}

/** Finds the stored values that a question names, whatever its case, accents and punctuation. */
export class ValueIndex {
  private readonly byKey = new Map<string, StoredValue[]>();
  private readonly firstWords = new Set<string>();

  constructor(tables: IndexedTable[]) {
    const lists = tables
      .flatMap((table) => table.profile.columns.map(({ name, values = [] }) => ({ table, name, values })))
      .sort((a, b) => a.values.length - b.values.length);
    let room = INDEXED_VALUES;
    for (const [index, { table, name, values }] of lists.entries()) {
      const kept = values.slice(0, Math.ceil(room / (lists.length - index)));
      room -= kept.length;
      for (const value of kept) this.add({ table, column: name, value });
    }
  }

  /** For each phrase of the question that is a stored value, the places that hold it. The longest phrase wins. */
  namedIn(question: string): StoredValue[][] {
    if (this.byKey.size === 0) return [];
    const text = question.slice(0, QUESTION_CHARS);
    const words = wordsOf(text);
    const capitals = new Set(text.match(/\b[A-Z]{2,}\b/g)?.map((word) => word.toLowerCase()));
    const named = new Set<StoredValue[]>();
    let covered = 0;
    for (const [start, first] of words.entries()) {
      const longest = this.firstWords.has(first) ? LONGEST_VALUE_WORDS : 1;
      for (let end = Math.min(words.length, start + longest); end > Math.max(start, covered); end--) {
        const key = words.slice(start, end).join(' ');
        const found = this.byKey.get(key) ?? this.byKey.get(key.replace(/(?<=\p{L}{3})s$/u, ''));
        if (!found || (isEveryday(key) && !capitals.has(key))) continue;
        named.add(found);
        covered = end;
      }
    }
    return [...named];
  }

  private add(stored: StoredValue): void {
    // Folding takes several passes, and most values need none.
    const isPlain = /^[ -~]*$/.test(stored.value);
    const words = isPlain ? (stored.value.toLowerCase().match(/[a-z\d]+/g) ?? []) : wordsOf(stored.value);
    if (words[0] === undefined) return;
    this.firstWords.add(words[0]);
    const key = words.join(' ');
    append(this.byKey, key, stored);
    const short = key.replace(UNSAID_ENDING, '');
    if (short !== key) append(this.byKey, short, stored);
  }
}

/** In "Is it in the top 10?", none of these means IT, IN or '10'. */
function isEveryday(key: string): boolean {
  return key.length < 2 || /^\d{1,3}$/.test(key) || isStopWord(key) || isOperation(key);
}
