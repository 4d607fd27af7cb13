import type { Element } from 'domhandler';
import { textContent } from 'domutils';
import { checkbox, Inline, type Script } from '../common/inline.js';
import { officeMathText } from '../common/math.js';
import { asShownIn } from '../common/symbols.js';
import { childOf, childrenOf, firstDescendant } from '../common/tree.js';
import type { Backgrounds } from './backgrounds.js';
import { Fields, shownFor } from './fields.js';
import { isOn, type ParagraphStyle, type Properties, propertyOf, type Styles } from './styles.js';

const CHARACTERS: Record<string, string> = { tab: '\t', ptab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' };
const SCRIPTS: Record<string, Script> = { superscript: 'super', subscript: 'sub' };
/** In half points. */
const MIN_RISE = 6;

/** What a paragraph refers to that is read apart from its text. */
export interface Asides {
  /** Gives the mark of the footnote or endnote. */
  note(reference: Element): string;
  drawing(drawing: Element): void;
}

/** Left out of the text, as a reader leaves it out. */
function isStruckOrHidden(run: Properties): boolean {
  return ['strike', 'dstrike', 'vanish'].some((name) => isOn(propertyOf(run, name)));
}

/** The elements inside one, as they stand once tracked changes are accepted. */
export function contentOf(element: Element | undefined): Element[] {
  if (element?.name === 'AlternateContent') {
    // The choice for an emoji holds only its code, and the fallback the character.
    const choices = childrenOf(element);
    return childrenOf(choices.find(({ attribs }) => attribs.Requires !== 'w16se'));
  }
  return childrenOf(element).filter(({ name }) => !/^(?:del|moveFrom|\w+Pr)$/.test(name));
}

export function paragraphText(
  paragraph: Element,
  style: ParagraphStyle,
  styles: Styles,
  backgrounds: Backgrounds,
  asides: Asides,
): string {
  const inline = new Inline();
  const fields = new Fields();

  const read = (element: Element, run: Properties): void => {
    const add = (text: string): void => {
      if (fields.hideText || isOn(propertyOf(run, 'vanish'))) return;
      if (isStruckOrHidden(run) || backgrounds.hides(element, run)) inline.addStruck(text);
      else inline.add(text, scriptOf(run, text));
    };
    const { name, attribs } = element;
    if (name === 'instrText') return fields.addInstruction(textContent(element));
    if (name === 'fldChar') return add(fields.pass(element));
    if (name === 'footnoteReference' || name === 'endnoteReference') {
      if (!isStruckOrHidden(run)) inline.add(asides.note(element));
      return;
    }
    if (name === 'drawing' || name === 'pict' || name === 'object') {
      // An equation of an old Word is a picture. Unmarked, its sentence would seem whole.
      if (firstDescendant(element, 'OLEObject')?.attribs.ProgID?.startsWith('Equation')) add('[equation]');
      if (!isOn(propertyOf(run, 'vanish'))) asides.drawing(element);
      return;
    }
    const text = name === 't' ? shownText(element, run) : ownText(element, attribs);
    if (text !== undefined) return add(text);
    const inner = name === 'r' ? styles.ofRun(childOf(element, 'rPr'), style) : run;
    for (const child of contentOf(element)) read(child, inner);
  };

  for (const child of contentOf(paragraph)) read(child, style.runs);
  return inline.take();
}

/** Some people raise an exponent by its position. Whole lines are moved too, to centre them on a picture. */
function scriptOf(run: Properties, text: string): Script | undefined {
  const rise = /^[-−]?\d{1,3}$/.test(text) ? Number(propertyOf(run, 'position')?.attribs.val) : 0;
  return SCRIPTS[propertyOf(run, 'vertAlign')?.attribs.val ?? ''] ?? (rise >= MIN_RISE ? 'super' : undefined);
}

function shownText(text: Element, run: Properties): string {
  return asShownIn(propertyOf(run, 'rFonts')?.attribs.ascii, textContent(text));
}

/** The text of an element that is not made of runs. */
function ownText(element: Element, attributes: Record<string, string>): string | undefined {
  switch (element.name) {
    case 'sym':
      return asShownIn(attributes.font, String.fromCharCode(Number.parseInt(attributes.char ?? '', 16)));
    case 'oMath':
    case 'oMathPara':
      return officeMathText(element);
    case 'fldSimple':
      return shownFor(attributes.instr ?? '');
    case 'sdt':
      return checkboxOf(element);
    // A phonetic guide.
    case 'rt':
      return '';
    default:
      return Object.hasOwn(CHARACTERS, element.name) ? CHARACTERS[element.name] : undefined;
  }
}

/** A content control's box. Its glyph may be of any font, so the state is what counts. */
function checkboxOf(control: Element): string | undefined {
  const box = childOf(control, 'sdtPr', 'checkbox');
  return box && checkbox(isOn(childOf(box, 'checked')));
}
