import './markdown.css';
import type { Figure } from '@toolyard/client';
import type { MarkedToken, Token, Tokens } from 'marked';
import { memo, type ReactNode } from 'react';
import { Code } from '../data/Code.js';
import { FiguredText } from '../figures/FiguredText.js';
import { Inline } from './Inline.js';
import { itemNumbers, known, lex } from './lex.js';
import { placeFigures, spansOf } from './place-figures.js';

interface Props {
  text: string;
  /** With their offsets in `text`. */
  figures?: Figure[];
}

export const Markdown = memo(function Markdown({ text, figures = [] }: Props): ReactNode {
  const tokens = lex(text);
  if (figures.length > 0) placeFigures(tokens, text, figures);
  return (
    <div className="markdown">
      {/* The figures come after the text, when its blocks would no longer be rendered again. */}
      <Blocks key={figures.length} tokens={tokens} />
    </div>
  );
});

function Blocks({ tokens }: { tokens: Token[] }): ReactNode {
  return known(tokens).map((token, index) => <Block key={index} token={token} />);
}

/** While text streams in, only the block that it extends is rendered again. */
const Block = memo(BlockContent, (before, after) => before.token.raw === after.token.raw);

function BlockContent({ token }: { token: MarkedToken }): ReactNode {
  switch (token.type) {
    case 'space':
      return null;
    case 'hr':
      return <hr />;
    case 'code':
      return (
        <Code text={token.text} language={token.lang}>
          {spansOf(token).length > 0 && <FiguredText token={token} />}
        </Code>
      );
    case 'table':
      return <Table table={token} />;
    case 'list':
      return <List list={token} />;
    case 'html':
      return (
        <p>
          <FiguredText token={token} />
        </p>
      );
    case 'paragraph':
      return (
        <p>
          <Inline tokens={token.tokens} />
        </p>
      );
    case 'heading': {
      const Heading = token.depth <= 2 ? 'h2' : 'h3';
      return (
        <Heading>
          <Inline tokens={token.tokens} />
        </Heading>
      );
    }
    case 'blockquote':
      return (
        <blockquote>
          <Blocks tokens={token.tokens} />
        </blockquote>
      );
    default:
      return <Inline tokens={[token]} />;
  }
}

function List({ list }: { list: Tokens.List }): ReactNode {
  const numbers = list.ordered ? itemNumbers(list) : [];
  const items = list.items.map((item, index) => (
    <li key={index} value={numbers[index]}>
      <Blocks tokens={item.tokens} />
    </li>
  ));
  if (!list.ordered) return <ul>{items}</ul>;
  // A marker hangs in the padding, where 2024 would be clipped to 24.
  const digits = numbers.reduce((most, number) => Math.max(most, String(number).length), 1);
  return <ol style={{ paddingLeft: `${digits + 1.5}ch` }}>{items}</ol>;
}

function Table({ table }: { table: Tokens.Table }): ReactNode {
  const cells = (Cell: 'th' | 'td', row: Tokens.TableCell[]): ReactNode =>
    row.map((cell, index) => (
      <Cell key={index} style={{ textAlign: cell.align ?? undefined }}>
        <Inline tokens={cell.tokens} />
      </Cell>
    ));

  return (
    <div className="grid card" tabIndex={0}>
      <table>
        <thead>
          <tr>{cells('th', table.header)}</tr>
        </thead>
        <tbody>
          {table.rows.map((row, index) => (
            <tr key={index}>{cells('td', row)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
