/*
 * A figure comes with its offset in the Markdown source, and marked's tokens have no offsets. Marks put into the
 * source would change how it is read. But marked drops only quote marks, spaces and backslashes from a token's `raw`,
 * never a digit. So the source's nth digit is found by counting the digits of the tokens before it.
 */
import type { Figure } from '@toolyard/client';
import type { MarkedToken, Token } from 'marked';
import { known } from './lex.js';

/** Where a figure stands in the text that a token shows. */
export interface Span {
  from: number;
  to: number;
  figure: Figure;
}

const DIGIT = /[\d０-９]/g;
const ENTITY_START = /&#x?[\da-f]*$/i;

const spans = new WeakMap<Token, Span[]>();

export function spansOf(token: Token): Span[] {
  return spans.get(token) ?? [];
}

const digitsAt = (text: string): number[] => Array.from(text.matchAll(DIGIT), ({ index }) => index);
const digitCount = (text: string): number => text.match(DIGIT)?.length ?? 0;

/** Notes on `tokens`, which were read from `source`, where each figure is. */
export function placeFigures(tokens: Token[], source: string, figures: Figure[]): void {
  const ordinals = new Map(digitsAt(source).map((offset, ordinal) => [offset, ordinal]));
  const byFirstDigit = new Map(
    figures.map((each) => [ordinals.get(each.start + each.text.search(DIGIT)), each]),
  );

  const placeIn = (token: Token, text: string, first: number): void => {
    const found = digitsAt(text).flatMap((at, index) => {
      const figure = byFirstDigit.get(first + index);
      return (figure && spanAround(text, at, figure)) ?? [];
    });
    spans.set(token, found);
  };
  const walk = (siblings: Token[], first: number): void => {
    let next = first;
    for (const token of known(siblings)) {
      const children = childrenOf(token);
      const inner = next + digitCount(openingOf(token));
      if (children) walk(children, inner);
      else placeIn(token, textOf(token), inner);
      next += digitCount(token.raw);
    }
  };
  walk(tokens, 0);
}

function childrenOf(token: MarkedToken): Token[] | undefined {
  if (token.type === 'list') return token.items;
  if (token.type === 'table') return [token.header, ...token.rows].flat().flatMap((cell) => cell.tokens);
  return 'tokens' in token ? token.tokens : undefined;
}

/** What stands before a token's content, where that may have digits. */
function openingOf({ type, raw }: MarkedToken): string {
  if (type === 'list_item') return /^\s*\d+[.)]/.exec(raw)?.[0] ?? '';
  return (type === 'code' && /^ {0,3}(```|~~~).*/.exec(raw)?.[0]) || '';
}

/** The text that the spans of a token with no children refer to. */
export function textOf(token: MarkedToken): string {
  return token.type === 'code' || token.type === 'codespan' ? token.text : token.raw;
}

/** As much of the figure as this text has around its first digit: in `\$5`, the sign is a token of its own. */
function spanAround(text: string, at: number, figure: Figure): Span | undefined {
  const start = at - figure.text.search(DIGIT);
  const agrees = (offset: number): boolean =>
    text[offset] !== undefined && text[offset] === figure.text[offset - start];
  if (!agrees(at) || ENTITY_START.test(text.slice(Math.max(0, at - 32), at))) return undefined;
  let [from, to] = [at, at];
  while (agrees(from - 1)) from--;
  while (agrees(to)) to++;
  return { from, to, figure };
}
