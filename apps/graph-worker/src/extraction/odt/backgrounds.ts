import type { Element } from 'domhandler';
import { findAll } from 'domutils';
import { blendsIn, UNKNOWN, WHITE } from '../common/colours.js';
import { ancestry, Floating } from '../common/floating.js';
import { childOf, childrenOf, descendants } from '../common/tree.js';
import type { Styles } from './styles.js';

/** Tells text that has the colour of what is behind it. */
export class Backgrounds {
  private readonly floating: Floating;
  private readonly paper: string;

  /** `shared` is the part with the pages' layouts, headers and footers. */
  constructor(
    private readonly styles: Styles,
    body: Element,
    shared: Element | undefined,
  ) {
    const drawings = floatingIn(body);
    this.floating = new Floating(drawings, ['text']);
    const isDecorated =
      floatingIn(childOf(shared, 'master-styles')).length > 0 ||
      drawings.some(({ attribs }) => attribs['anchor-type'] === 'page') ||
      ['page-layout-properties', 'header-footer-properties', 'drawing-page-properties']
        .flatMap((name) => descendants(shared, name))
        .some((properties) => (fillOf(properties) ?? WHITE) !== WHITE);
    this.paper = isDecorated ? UNKNOWN : WHITE;
  }

  /** For the text that stands directly in this element. */
  hides(element: Element, colour: string | undefined): boolean {
    if (!colour) return false;
    for (const around of ancestry(element)) {
      if ('anchor-type' in around.attribs || around.name === 'frame') return false;
      const fill = this.styles
        .lineage(around)
        .flatMap((style) => childrenOf(style).map(fillOf))
        .find(Boolean);
      if (fill) return blendsIn(colour, fill);
    }
    return blendsIn(colour, this.paper) && !this.floating.mayLieBehind(element);
  }
}

function floatingIn(part: Element | undefined): Element[] {
  return findAll(({ attribs }) => (attribs['anchor-type'] ?? 'as-char') !== 'as-char', part?.children ?? []);
}

function fillOf(properties: Element): string | undefined {
  const { fill = 'none', 'fill-color': filled, 'background-color': colour } = properties.attribs;
  if (childOf(properties, 'background-image')?.attribs.href) return UNKNOWN;
  if (fill !== 'none') return (fill === 'solid' && filled) || UNKNOWN;
  return colour === 'transparent' ? undefined : colour;
}
