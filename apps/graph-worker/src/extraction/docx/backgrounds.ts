import type { Element } from 'domhandler';
import { blendsIn, UNKNOWN, WHITE } from '../common/colours.js';
import { ancestry, Floating } from '../common/floating.js';
import { childOf, descendants, firstDescendant } from '../common/tree.js';
import { isOn, type Properties, propertyOf, type Styles, valueOf } from './styles.js';

/** Each draws a letter in more than its colour. */
const EFFECTS = ['outline', 'shadow', 'emboss', 'imprint', 'textFill', 'textOutline', 'glow'];
/** In EMU, 4 cm. A lower drawing in a header is a logo, and does not reach the body. */
const MAX_LOGO_HEIGHT = 1_440_000;

/** Tells text that has the colour of what is behind it. */
export class Backgrounds {
  private readonly floating: Floating;
  private readonly paper: string;

  constructor(
    private readonly styles: Styles,
    document: Element,
    margins: (Element | undefined)[],
  ) {
    this.floating = new Floating([document, ...margins].flatMap(floatingIn), ['body', 'hdr', 'ftr']);
    const isDecorated = margins
      .flatMap(floatingIn)
      .some((drawing) => !(Number(childOf(drawing, 'extent')?.attribs.cy) <= MAX_LOGO_HEIGHT));
    // Word shows a page's colour on the screen and leaves it out in print, so no text is sure to blend in with it.
    this.paper = isDecorated || childOf(document, 'background') ? UNKNOWN : WHITE;
  }

  hides(element: Element, run: Properties): boolean {
    const colour = propertyOf(run, 'color')?.attribs.val;
    if (!colour || colour === 'auto' || EFFECTS.some((name) => isOn(propertyOf(run, name)))) return false;
    if ((propertyOf(run, 'highlight')?.attribs.val ?? 'none') !== 'none') return false;
    return blendsIn(colour, fillOf(propertyOf(run, 'shd')) ?? this.behind(element));
  }

  private behind(element: Element): string {
    for (const around of ancestry(element)) {
      const fill = this.ownFill(around);
      if (fill) return fill;
    }
    return this.floating.mayLieBehind(element) ? UNKNOWN : this.paper;
  }

  private ownFill(element: Element): string | undefined {
    switch (element.name) {
      case 'p':
        return fillOf(propertyOf(this.styles.ofParagraph(element).paragraph, 'shd'));
      case 'tc':
        return fillOf(childOf(element, 'tcPr', 'shd'));
      case 'tr':
        return fillOf(childOf(element, 'tblPrEx', 'shd'));
      case 'tbl': {
        // A table's style shades some of its rows and columns.
        const styles = this.styles.lineage(valueOf(element, 'tblPr', 'tblStyle'));
        if (styles.some((style) => firstDescendant(style, 'shd'))) return UNKNOWN;
        return fillOf(childOf(element, 'tblPr', 'shd'));
      }
      case 'txbxContent':
        return UNKNOWN;
      default:
        return undefined;
    }
  }
}

function floatingIn(part: Element | undefined): Element[] {
  const legacy = descendants(part, 'pict').filter(
    (picture) => !ancestry(picture).some(({ name }) => name === 'Fallback'),
  );
  // A text path is a watermark.
  return [...descendants(part, 'anchor'), ...legacy.filter((each) => !firstDescendant(each, 'textpath'))];
}

function fillOf(shading: Element | undefined): string | undefined {
  const { val = 'clear', fill = 'auto', themeFill } = shading?.attribs ?? {};
  if (val === 'nil') return undefined;
  if (val !== 'clear') return UNKNOWN;
  return fill === 'auto' ? themeFill && UNKNOWN : fill;
}
