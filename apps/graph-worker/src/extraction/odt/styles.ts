import type { Element } from 'domhandler';
import type { Script } from '../common/inline.js';
import { childOf, childrenOf } from '../common/tree.js';

const MAX_INHERITANCE = 20;

/** How text is set. What a style leaves open is as in the text around it. */
export interface Look {
  isStruck?: boolean;
  isHidden?: boolean;
  script?: Script;
  font?: string;
  colour?: string;
}

/** The named styles of a file, and the automatic ones of one of its parts. */
export class Styles {
  private readonly byName = new Map<string, Element>();
  readonly outline: Element | undefined;

  constructor(named: Element | undefined, automatic: Element | undefined) {
    for (const style of [...childrenOf(named), ...childrenOf(automatic)])
      this.byName.set(`${style.attribs.family ?? style.name} ${style.attribs.name}`, style);
    this.outline = childOf(named, 'outline-style');
  }

  list(name: string | undefined): Element | undefined {
    return this.byName.get(`list-style ${name}`) ?? this.byName.get(`outline-style ${name}`);
  }

  /** The style of a paragraph, span, section or part of a table, and its parents. */
  lineage({ name, attribs }: Element): Element[] {
    const family =
      name === 'p' || name === 'h' ? 'paragraph' : /^(?:table|section$)/.test(name) ? name : 'text';
    const styles: Element[] = [];
    let style = this.byName.get(`${family} ${attribs['style-name']}`);
    for (
      ;
      style && styles.length < MAX_INHERITANCE;
      style = this.byName.get(`${family} ${style.attribs['parent-style-name']}`)
    )
      styles.push(style);
    return styles;
  }

  lookOf(element: Element, around: Look): Look {
    const all = this.lineage(element).map((style) => childOf(style, 'text-properties')?.attribs);
    const property = (name: string): string | undefined => all.find((each) => each?.[name])?.[name];
    const [strike, display, position] = ['text-line-through-style', 'display', 'text-position'].map(property);
    return {
      isStruck: strike ? strike !== 'none' : around.isStruck,
      isHidden: display ? display === 'none' : around.isHidden,
      script: position ? scriptAt(position) : around.script,
      font: property('font-name') ?? around.font,
      colour: property('use-window-font-color') === 'true' ? undefined : (property('color') ?? around.colour),
    };
  }
}

/** A position is "super", "sub" or a percentage of the font's height, and then the size. */
function scriptAt(position: string): Script | undefined {
  const rise = Number.parseFloat(position);
  if (position.startsWith('super') || rise > 0) return 'super';
  return position.startsWith('sub') || rise < 0 ? 'sub' : undefined;
}
