import type { Figure } from '@toolyard/client';
import type { MarkedToken } from 'marked';
import { createContext, Fragment, type MouseEvent, type ReactNode, use } from 'react';
import { useOpenCitation } from '../chat/citations.js';
import { spansOf, textOf } from '../markdown/place-figures.js';
import { useText } from '../text/index.js';
import { OpenResult } from './Figures.js';

/** A link can't hold a button. */
export const InLink = createContext(false);

interface Props {
  token: MarkedToken;
  /** Renders the text between the figures. */
  plain?: (text: string) => ReactNode;
}

/** A token's text, with each figure marked as traced or not. */
export function FiguredText({ token, plain = (text) => text }: Props): ReactNode {
  const text = textOf(token);
  const spans = spansOf(token);
  return (
    <>
      {spans.map(({ from, to, figure }, index) => (
        <Fragment key={from}>
          {plain(text.slice(spans[index - 1]?.to ?? 0, from))}
          <Mark figure={figure} text={text.slice(from, to)} />
        </Fragment>
      ))}
      {plain(text.slice(spans.at(-1)?.to ?? 0))}
    </>
  );
}

function Mark({ figure, text }: { figure: Figure; text: string }): ReactNode {
  const t = useText();
  const openCitation = useOpenCitation();
  const openResult = use(OpenResult);
  const { traced, call_id, citation } = figure;
  if (!traced) {
    return (
      <span className="figure untraced" title={t.figures.untraced}>
        {text}
      </span>
    );
  }
  if (!call_id && citation === undefined) return <span title={t.figures.given}>{text}</span>;
  if (use(InLink)) return text;

  const open = ({ currentTarget }: MouseEvent): void =>
    citation === undefined ? openResult(figure) : openCitation(citation, currentTarget);
  return (
    <button
      className="figure"
      title={citation === undefined ? t.figures.showResult : t.figures.showPassage}
      onClick={open}
    >
      {text}
    </button>
  );
}
