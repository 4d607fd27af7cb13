import type { ProfiledSource, TableProfile } from '@toolyard/contracts';
import { stem } from 'porter2';
import { append } from './append.js';
import { QueryIndex } from './query-index.js';
import type { KnownQuery } from './query-needs.js';
import { type KnownTerm, TermIndex } from './term-index.js';
import { ValueIndex } from './value-index.js';
import { stemsOf, stemsOfName } from './words.js';

export interface IndexedTable {
  source: ProfiledSource;
  profile: TableProfile;
  /** Without its schema. */
  ownName: string;
  /** Its place in the index's stable order. */
  place: number;
  /** The tables that it joins, in either direction. */
  neighbours: Set<IndexedTable>;
}

/** A name or a text in which a word occurs. */
export interface Mention {
  table: IndexedTable;
  kind: 'name' | 'column' | 'schema' | 'description';
  /** All the words of that name. */
  stems: string[];
}

const MIN_PART_CHARS = 4;

/** A workspace's tables, terms and verified queries, laid out to be searched. It is built once for each revision, and never changed. */
export class DataIndex {
  /** Those that have tables: the uploads, then each source, by name. */
  readonly sources: ProfiledSource[];
  readonly tables: IndexedTable[];
  readonly terms: TermIndex;
  readonly queries: QueryIndex;
  private valueIndex?: ValueIndex;
  private readonly mentions = new Map<string, Mention[]>();
  private readonly tableCounts = new Map<string, number>();
  private readonly byOwnName = new Map<string, IndexedTable[]>();

  constructor(sources: ProfiledSource[], terms: KnownTerm[] = [], queries: KnownQuery[] = []) {
    this.terms = new TermIndex(terms);
    this.sources = sources
      .filter(({ tables }) => tables.length > 0)
      .sort((a, b) => compare(a.name ?? '', b.name ?? ''));
    this.tables = this.sources
      .flatMap((source) =>
        source.tables.toSorted((a, b) => compare(a.name, b.name)).map((profile) => ({ source, profile })),
      )
      .map(({ source, profile }, place) => {
        const ownName = profile.schema ? profile.name.slice(profile.schema.length + 1) : profile.name;
        return { source, profile, ownName, place, neighbours: new Set() };
      });
    for (const table of this.tables) append(this.byOwnName, table.ownName.toLowerCase(), table);
    this.link();
    this.indexWords();
    this.queries = new QueryIndex(this, queries);
  }

  get values(): ValueIndex {
    return (this.valueIndex ??= new ValueIndex(this.tables));
  }

  mentionsOf(word: string): Mention[] {
    return this.mentions.get(word) ?? [];
  }

  /** More for a word that fewer tables have. */
  rarity(word: string): number {
    return Math.log(1 + this.tables.length / (this.tableCounts.get(word) ?? 1));
  }

  /** The tables among a statement's identifiers. Where several share a name, its source or schema must settle it. */
  tablesAmong(identifiers: Set<string>, source?: string): IndexedTable[] {
    return [...identifiers].flatMap((identifier) => {
      const tables = (this.byOwnName.get(identifier) ?? []).filter(
        (table) => !source || table.source.name?.toLowerCase() === source.toLowerCase(),
      );
      if (tables.length <= 1) return tables;
      const qualified = tables.filter(({ profile }) => identifiers.has(profile.schema?.toLowerCase() ?? ''));
      return qualified.length > 0
        ? qualified
        : tables.filter(({ profile }) => (profile.schema ?? 'public') === 'public');
    });
  }

  /** Null stands for the uploads. */
  tablesOf(source: string | null): IndexedTable[] {
    return this.tables.filter((table) => table.source.name === source);
  }

  find(source: string | null, name: string): IndexedTable | undefined {
    return this.tables.find((table) => table.profile.name === name && table.source.name === source);
  }

  private link(): void {
    const keyOf = ({ id }: ProfiledSource, name: string): string => `${id} ${name}`;
    const byName = new Map(this.tables.map((table) => [keyOf(table.source, table.profile.name), table]));
    for (const table of this.tables) {
      for (const join of table.profile.joins) {
        const other = byName.get(keyOf(table.source, join.table));
        if (!other || other === table) continue;
        table.neighbours.add(other);
        other.neighbours.add(table);
      }
    }
  }

  private indexWords(): void {
    const known = new Map<string, string[]>();
    const stems = (text: string): string[] =>
      known.get(text) ?? known.set(text, stemsOf(text)).get(text) ?? [];
    const vocabulary = new Set(
      this.tables.flatMap(({ ownName, profile }) =>
        [ownName, ...profile.columns.map(({ name }) => name)].flatMap(stems),
      ),
    );
    for (const table of this.tables) {
      const { title, schema, description, columns } = table.profile;
      const seen = new Set<string>();
      const add = (kind: Mention['kind'], words: string[]): void => {
        const parted = kind === 'description' ? words : words.flatMap((word) => partsOf(word, vocabulary));
        for (const spelling of parted.length > words.length ? [words, parted] : [words]) {
          for (const word of spelling) {
            append(this.mentions, word, { table, kind, stems: spelling });
            seen.add(word);
          }
        }
      };
      for (const name of new Set([table.ownName, title ?? ''])) add('name', stemsOfName(name));
      add('schema', stems(`${table.source.name ?? ''} ${schema ?? ''}`));
      for (const { name } of columns) add('column', stems(name));
      add('description', stemsOf([description, ...columns.map((column) => column.description)].join(' ')));
      for (const word of seen) this.tableCounts.set(word, (this.tableCounts.get(word) ?? 0) + 1);
    }
  }
}

/** `orderitem` is `order` and `item`, if other names use one of them or, better, both. The whole is indexed too. */
function partsOf(word: string, vocabulary: Set<string>): string[] {
  let parts = [word];
  for (let cut = MIN_PART_CHARS; cut <= word.length - MIN_PART_CHARS; cut++) {
    const [head, tail] = [stem(word.slice(0, cut)), word.slice(cut)];
    if (vocabulary.has(head) && vocabulary.has(tail)) return [head, tail];
    if (vocabulary.has(head) || vocabulary.has(tail)) parts = [head, tail];
  }
  return parts;
}

/** The same order in every locale. */
function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
