import type { Evidence } from './evidence.js';
import type { Layout, Span } from './layout.js';
import { folded } from './prose.js';
import { APART, BASIS, CONTINUES, JOINS, LISTS, OPENS_SENTENCE, RESPECTIVELY } from './wording.js';

interface Name extends Span {
  rows: Set<number>;
  isPeriod: boolean;
}

export interface Said extends Span {
  /** It is a date or a year. */
  isPeriod: boolean;
  /** The number with which its line starts, as an id does in `| 17 | 4 |` or `17: 4`. */
  key: string | undefined;
}

export interface NamedRows {
  /** How far each row's name stands from the figure, where its line names it. */
  distances: Map<number, number>;
  /** The rows that the figure is said of. Empty if that can't be told. */
  owners: Set<number>;
}

/** A name farther from a figure than this says nothing about it. */
const NEARBY_CHARS = 200;
const LEAD_CHARS = 20;
const SENTENCE_END = /[;!?；。！？]|\.\s/;
/** An earlier figure about the same row, as in "North sold 12 tons (4%)". */
const EARLIER_FIGURE = /\d(?:[.,]?\d)*[^\d,.，(（/]{0,12}(?=[(（,，])/g;

const isInWord = (one = '', other = ''): boolean => /^[a-z\d]{2}$/.test(one + other);

/** Where an answer names the rows of one result. */
export class RowNames {
  /** In order. Of "iPhone 15" and "iPhone 15 Pro" in one place, only the longer counts. */
  private readonly names: Name[] = [];
  private readonly text: string;

  constructor(
    private readonly result: Evidence,
    private readonly layout: Layout,
  ) {
    const text = (this.text = folded(layout.text));
    const found: Name[] = [];
    for (const [label, rows] of result.labels) {
      for (let start = text.indexOf(label); start >= 0; start = text.indexOf(label, start + 1)) {
        const end = start + label.length;
        const isVerb = label === 'may' && layout.text[start] === 'm';
        if (!isVerb && !isInWord(text[start - 1], label[0]) && !isInWord(label.at(-1), text[end]))
          found.push({ start, end, rows, isPeriod: result.periods.has(label) });
      }
    }
    for (const name of found.sort((a, b) => a.start - b.start || b.end - a.end))
      if (name.start >= (this.names.at(-1)?.end ?? 0)) this.names.push(name);
  }

  /** `figures` are all of the answer's. */
  around(figure: Said, figures: Said[]): NamedRows {
    const line = this.layout.lineAt(figure.start);
    const near = {
      start: Math.max(line.start, figure.start - NEARBY_CHARS),
      end: Math.min(line.end, figure.end + NEARBY_CHARS),
    };
    // One year is not said of another.
    const counts = (name: Name): boolean =>
      (name.end <= figure.start || name.start >= figure.end) && !(figure.isPeriod && name.isPeriod);
    const names = this.within(near).filter(counts);
    const distances = new Map<number, number>();
    for (const { start, end, rows } of names) {
      const distance = Math.max(figure.start - end, start - figure.end);
      for (const row of rows) distances.set(row, Math.min(distances.get(row) ?? Infinity, distance));
    }

    const cell = this.layout.cellAt(figure.start);
    // A note in a cell may name another row than its line does.
    const beside = cell ? this.within(cell.own).filter(counts) : names;
    let claims = this.inSentence(figure, beside, near, figures);
    if (cell && claims.length === 0)
      claims = [...cell.row, cell.heading].flatMap((span) => this.filling(span)).filter(counts);
    else if (names.length === 0) claims = this.filling(line.parent).filter(counts);
    const keyed = this.result.keys.get(figure.key ?? '') ?? new Set<number>();
    return { distances, owners: claims.length > 0 ? mostClaimed(claims) : keyed };
  }

  private within({ start, end }: Span): Name[] {
    return this.names.filter((name) => name.start >= start && name.end <= end);
  }

  /** The names in a cell or a heading that has no other words. */
  private filling(span: Span | undefined): Name[] {
    if (!span) return [];
    const names = this.within(span);
    const starts = [span.start, ...names.map(({ end }) => end)];
    const rest = starts.map((start, nth) => this.text.slice(start, names[nth]?.start ?? span.end));
    return /\p{L}/u.test(rest.join('').replaceAll(/[年份第]/g, '')) ? [] : names;
  }

  private inSentence(figure: Said, names: Name[], near: Span, figures: Said[]): Name[] {
    if (names.length === 0) return [];
    const { text } = this;
    const before = text.slice(near.start, figure.start).split(SENTENCE_END).at(-1) ?? '';
    const [after = ''] = text.slice(figure.end, near.end).split(SENTENCE_END);
    // A single letter is as likely to be a word.
    const usable = names.filter(({ start, end }) => end - start > 1);
    const left = usable.filter(({ end }) => end <= figure.start);

    if (RESPECTIVELY.test(before + after)) {
      const listed = left.filter(({ start }) => start >= figure.start - before.length);
      const from = listed.at(-1)?.end ?? Infinity;
      const values = figures.filter(({ start }) => start >= from && start < figure.end + after.length);
      const own = listed[values.indexOf(figure)];
      return own && values.length === listed.length ? [own] : [];
    }

    const leadOf = ({ start }: Name): string => text.slice(Math.max(0, start - LEAD_CHARS), start);
    const gapFrom = (name: Name): string => {
      // The year of "Q2 2024" doesn't part the quarter from its figure.
      const gap = text.slice(name.end, figure.start).replace(/^ (19|20)\d\d\b/, '');
      return OPENS_SENTENCE.test(leadOf(name)) ? gap.replace(/^,/, '') : gap;
    };
    const attached = usable.filter((name) => {
      if (name.end <= figure.start) return !APART.test(gapFrom(name));
      const gap = text.slice(figure.end, name.start);
      return !APART.test(gap) && !JOINS.test(gap);
    });
    const subject = left.at(-1);
    if ((attached.length > 0 ? attached : left.slice(-1)).some((name) => BASIS.test(leadOf(name)))) return [];
    const previous = left.at(-2);
    const endsList = subject && previous && LISTS.test(text.slice(previous.end, subject.start));
    if (endsList && attached.every(({ end }) => end <= figure.start)) return [];
    if (attached.length > 0 || !subject) return attached;
    const rest = gapFrom(subject).replaceAll(EARLIER_FIGURE, (written) => written.replaceAll(/[\d.,]/g, ''));
    return APART.test(rest.replaceAll(CONTINUES, '')) || JOINS.test(rest) ? [] : [subject];
  }
}

/** "North in 2024" means the rows that have both. */
function mostClaimed(names: Name[]): Set<number> {
  const claims = new Map<number, number>();
  for (const rows of new Set(names.map((name) => name.rows)))
    for (const row of rows) claims.set(row, (claims.get(row) ?? 0) + 1);
  const most = Math.max(...claims.values());
  return new Set([...claims.keys()].filter((row) => claims.get(row) === most));
}
