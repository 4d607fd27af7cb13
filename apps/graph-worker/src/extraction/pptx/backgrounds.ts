import type { Element } from 'domhandler';
import { blendsIn, UNKNOWN } from '../common/colours.js';
import { childOf, childrenOf, firstDescendant } from '../common/tree.js';
import type { Parts } from '../office/parts.js';
import { Relationships } from '../office/relationships.js';
import { type Place, placeOf } from './places.js';

const PAINTED = new Set(['pic', 'grpSp', 'graphicFrame', 'cxnSp', 'AlternateContent']);
/** The first of the theme's backgrounds. */
const PLAIN_BACKGROUND = '1001';

interface Design {
  /** The slide, its layout and its master. */
  layers: Element[];
  theme: Element | undefined;
}

/** Tells a slide's text that has been given the colour of what is behind it. */
export class Backgrounds {
  private loaded?: Design;
  private readonly behind = new Map<Element, string>();

  constructor(
    private readonly parts: Parts,
    private readonly path: string,
    private readonly slide: Element,
  ) {}

  /** `holder` is a shape or a table's cell, and `look` a run's properties. */
  hides(holder: Element, look: Element | undefined): boolean {
    const fill = childOf(look, 'solidFill');
    const hasEffect = ['highlight', 'ln', 'effectLst'].some((name) =>
      childrenOf(childOf(look, name)).some((each) => each.name !== 'noFill'),
    );
    if (!fill || hasEffect) return false;
    const background = this.behind.get(holder) ?? this.backgroundOf(holder);
    this.behind.set(holder, background);
    return blendsIn(this.colourIn(fill), background);
  }

  private get design(): Design {
    if (this.loaded) return this.loaded;
    const follow = (from: string | undefined, kind: string): string | undefined =>
      from && new Relationships(this.parts, from).pathOfKind(kind);
    const layout = follow(this.path, 'slideLayout');
    const master = follow(layout, 'slideMaster');
    const layers = [this.slide, this.parts.find(layout), this.parts.find(master)].filter((each) => !!each);
    return (this.loaded = { layers, theme: this.parts.find(follow(master, 'theme')) });
  }

  private backgroundOf(holder: Element): string {
    if (holder.name === 'tc') return this.fillIn(childOf(holder, 'tcPr')) ?? UNKNOWN;
    const [own = [], ...inherited] = this.design.layers.map((layer) =>
      childrenOf(childOf(layer, 'cSld', 'spTree')),
    );
    const fill = this.fillOf(holder);
    if (fill) return fill;
    // A shape in a group has no place on the slide itself.
    if (!own.includes(holder)) return UNKNOWN;
    const index = firstDescendant(holder, 'ph')?.attribs;
    const template = inherited.flat().find((shape) => {
      const other = firstDescendant(shape, 'ph')?.attribs;
      return index && other && other.idx === index.idx && other.type === index.type && placeOf(shape);
    });
    const place = placeOf(holder) ?? (template && placeOf(template));
    const isCovered = [...own.slice(0, own.indexOf(holder)), ...inherited.flat()].some(
      (shape) => (PAINTED.has(shape.name) || this.fillOf(shape)) && mayOverlap(place, placeOf(shape)),
    );
    return isCovered ? UNKNOWN : this.paper();
  }

  private paper(): string {
    const { layers, theme } = this.design;
    const background = layers.map((layer) => childOf(layer, 'cSld', 'bg')).find(Boolean);
    const reference = childOf(background, 'bgRef');
    if (!reference) return this.fillIn(childOf(background, 'bgPr')) ?? UNKNOWN;
    const [style] = childrenOf(firstDescendant(theme, 'bgFillStyleLst'));
    const isPlain = style?.name === 'solidFill' && childrenOf(childrenOf(style)[0]).length === 0;
    return isPlain && reference.attribs.idx === PLAIN_BACKGROUND ? this.colourIn(reference) : UNKNOWN;
  }

  /** Undefined if what is behind the shape shows through. */
  private fillOf(shape: Element): string | undefined {
    const properties = childOf(shape, 'spPr');
    if (childOf(properties, 'noFill')) return undefined;
    const isStyled = (childOf(shape, 'style', 'fillRef')?.attribs.idx ?? '0') !== '0';
    return this.fillIn(properties) ?? (isStyled ? UNKNOWN : undefined);
  }

  private fillIn(properties: Element | undefined): string | undefined {
    const fill = childrenOf(properties).find(({ name }) => /^(?!no)\w+Fill$/.test(name));
    return fill && (fill.name === 'solidFill' ? this.colourIn(fill) : UNKNOWN);
  }

  private colourIn(parent: Element | undefined, isInTheme = false): string {
    const [colour] = childrenOf(parent);
    // Its children lighten it, darken it or make it sheer.
    if (!colour || childrenOf(colour).length > 0) return UNKNOWN;
    const { val = '', lastClr } = colour.attribs;
    if (colour.name !== 'schemeClr' || isInTheme) return lastClr ?? val;
    const { layers, theme } = this.design;
    const names = layers
      .map((layer) => childOf(layer, 'clrMapOvr', 'overrideClrMapping') ?? childOf(layer, 'clrMap'))
      .find(Boolean);
    return this.colourIn(childOf(theme, 'themeElements', 'clrScheme', names?.attribs[val] ?? val), true);
  }
}

function mayOverlap(one: Place | undefined, other: Place | undefined): boolean {
  if (!one || !other) return true;
  return !(
    one.right <= other.left ||
    other.right <= one.left ||
    one.bottom <= other.top ||
    other.bottom <= one.top
  );
}
