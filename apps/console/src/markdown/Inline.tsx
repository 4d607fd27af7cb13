import type { MarkedToken, Token } from 'marked';
import { Fragment, type ReactNode } from 'react';
import { CitedText } from '../chat/citations.js';
import { FiguredText, InLink } from '../figures/FiguredText.js';
import { ExternalLink } from './ExternalLink.js';
import { decodeEntities, known } from './lex.js';
import { ownImage } from './urls.js';

export function Inline({ tokens }: { tokens: Token[] }): ReactNode {
  return known(tokens).map((token, index) => <Fragment key={index}>{render(token)}</Fragment>);
}

const TAGS = { strong: 'strong', em: 'em', del: 'del' } as const;

function render(token: MarkedToken): ReactNode {
  switch (token.type) {
    case 'strong':
    case 'em':
    case 'del': {
      const Tag = TAGS[token.type];
      return (
        <Tag>
          <Inline tokens={token.tokens} />
        </Tag>
      );
    }
    case 'text':
      return token.tokens ? (
        <Inline tokens={token.tokens} />
      ) : (
        <FiguredText token={token} plain={(text) => <CitedText text={decodeEntities(text)} />} />
      );
    case 'escape':
      return token.text;
    case 'codespan':
      return (
        <code>
          <FiguredText token={token} />
        </code>
      );
    case 'br':
      return <br />;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'link':
      return (
        <ExternalLink href={token.href}>
          <InLink value>
            <Inline tokens={token.tokens} />
          </InLink>
        </ExternalLink>
      );
    case 'image': {
      const src = ownImage(token.href);
      if (src) return <img src={src} alt={token.text} />;
      return <ExternalLink href={token.href}>{token.text || token.href}</ExternalLink>;
    }
    default:
      // A table cell has no other way to break a line.
      return /^<br\s*\/?>$/i.test(token.raw) ? <br /> : <FiguredText token={token} />;
  }
}
