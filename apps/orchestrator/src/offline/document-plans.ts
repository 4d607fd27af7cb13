import { termsOf } from '@toolyard/documents/text';
import { paragraphs, plain } from './markdown.js';
import { call, type Plan, type Situation, StepFailed } from './plan.js';

const QUOTED_PASSAGES = 3;
const QUOTED_SENTENCES = 3;
const PASSAGE = /^\[(\d+)\] (.*)\n([^]*?)(?=^\[\d+\] |(?![^]))/gm;
const ASKS_FOR_OVERVIEW =
  /\b(summar|overview|main (points|themes|topics))|\babout\W*$|总结|概括|概述|主要内容|讲了?什么/i;

const sentences = new Intl.Segmenter('en', { granularity: 'sentence' });

export function* listDocuments(): Plan {
  const { result, message } = yield* call('list_documents');
  return typeof result === 'string' ? result : message;
}

export function* makeMindmap({ phrases }: Situation): Plan {
  try {
    const { left_out } = yield* call('generate_mindmap');
    return paragraphs(phrases.mindmap, Array.isArray(left_out) && phrases.leftOut(left_out.map(plain)));
  } catch (error) {
    if (error instanceof StepFailed && error.result?.unfinished_documents) return phrases.stillReading;
    throw error;
  }
}

/** Undefined if there is no document to search. */
export function* quoteDocuments(situation: Situation): Plan<string | undefined> {
  const { question, phrases, offered, hasDocuments } = situation;
  if (!hasDocuments || !offered.has('query_knowledge_graph')) return undefined;
  const mode = ASKS_FOR_OVERVIEW.test(question) ? 'global' : 'mix';
  const { status, result, unfinished_documents } = yield* call('query_knowledge_graph', {
    query: question,
    mode,
  });
  const unfinished = Number(unfinished_documents ?? 0);
  if (status === 'info') return unfinished > 0 ? phrases.stillReading : phrases.noneReadable;

  const passages = typeof result === 'string' ? [...result.matchAll(PASSAGE)] : [];
  const quotes = passages
    .slice(0, QUOTED_PASSAGES)
    .map(([, n, source, text = '']) => `> ${plain(excerpt(text, question))}\n>\n> ${plain(source)} [${n}]`);
  return paragraphs(
    quotes.length > 0 ? phrases.passages : phrases.nothingFound,
    ...quotes,
    unfinished > 0 && phrases.someUnread(unfinished),
  );
}

/** The run of sentences that has the most of the question's words. */
function excerpt(passage: string, question: string): string {
  const wanted = new Set(termsOf(question));
  const all = Array.from(sentences.segment(passage.trim()), ({ segment }) => segment);
  const runs = all.map((first, start) => {
    const text = all.slice(start, start + QUOTED_SENTENCES).join('');
    const hits = (part: string): number => new Set(termsOf(part).filter((word) => wanted.has(word))).size;
    return { text, score: hits(text) + hits(first) / 2 };
  });
  return runs.sort((a, b) => b.score - a.score)[0]?.text.trim() ?? '';
}
