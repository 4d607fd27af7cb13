import type { Document, Element } from 'domhandler';
import { existsOne, textContent } from 'domutils';
import { UNKNOWN, WHITE } from '../common/colours.js';
import type { Style } from './styles.js';

const NAMED = new Map([
  ['white', WHITE],
  ['black', '#000000'],
]);
const SEE_THROUGH = /^(?:none|transparent|initial|unset|inherit|rgba\(0, ?0, ?0, ?0\))$/;

export interface Colours {
  text?: string;
  background?: string;
}

/** A sheet that the file only links to, or a script, may paint anything. Then no text is taken for hidden by its colour. */
export function coloursOfPage(page: Document): Colours | undefined {
  const isStyledElsewhere = existsOne(
    (element) =>
      element.name === 'script' ||
      (element.name === 'link' && /stylesheet/i.test(element.attribs.rel ?? '')) ||
      (element.name === 'style' && /@import|@supports|@container|color-scheme|&/.test(textContent(element))),
    page.children,
  );
  return isStyledElsewhere ? undefined : { background: WHITE };
}

export function coloursIn({ name, attribs }: Element, style: Style, around: Colours): Colours {
  const text = style.color ?? (name === 'font' ? attribs.color : name === 'body' ? attribs.text : undefined);
  const fills = [style['background-image'], style['background-color'], style.background]
    .concat(attribs.background && UNKNOWN, attribs.bgcolor)
    .filter((fill) => fill && !SEE_THROUGH.test(fill));
  // Text that is moved may stand on anything, and a shadow shows it on any colour.
  const isUnsure =
    (style.position ?? 'static') !== 'static' ||
    (style['text-shadow'] ?? 'none') !== 'none' ||
    name === 'svg';
  const background = fills.length > 1 ? UNKNOWN : fills[0] && inHex(fills[0]);
  return {
    text: text && text !== 'inherit' ? inHex(text) : around.text,
    background: isUnsure ? UNKNOWN : (background ?? around.background),
  };
}

function inHex(colour: string): string {
  const channels = /^rgb\((\d+)[, ]+(\d+)[, ]+(\d+)\)$/.exec(colour)?.slice(1);
  if (channels) return channels.map((channel) => Number(channel).toString(16).padStart(2, '0')).join('');
  return NAMED.get(colour.toLowerCase()) ?? colour.replace(/^#(\w)(\w)(\w)$/, '#$1$1$2$2$3$3');
}
