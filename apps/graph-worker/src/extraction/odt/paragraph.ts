import { type ChildNode, type Element, isTag, isText } from 'domhandler';
import { checkbox, Inline } from '../common/inline.js';
import { PAGE_NUMBER } from '../common/margins.js';
import { asShownIn } from '../common/symbols.js';
import { childrenOf } from '../common/tree.js';
import type { Backgrounds } from './backgrounds.js';
import type { Look, Styles } from './styles.js';

/** What stands for an element, whatever is inside it. */
const FIXED_TEXTS = new Map([
  ['s', ' '],
  ['tab', '\t'],
  ['line-break', '\n'],
  ['page-number', PAGE_NUMBER],
  ['page-count', PAGE_NUMBER],
  ['annotation', ''],
  ['ruby-text', ''],
  ['script', ''],
  // The number that a list item had when it was last saved.
  ['number', ''],
]);

/** Gives the text that stands for a note, a drawing or a form's control, or undefined for any other element. */
export type ReadAside = (element: Element) => string | undefined;

export function paragraphText(
  paragraph: Element,
  styles: Styles,
  backgrounds: Backgrounds,
  readAside: ReadAside,
): string {
  const inline = new Inline();
  const read = (node: ChildNode, around: Look): void => {
    const look = isTag(node) ? styles.lookOf(node, around) : around;
    const isShown = !look.isStruck && !look.isHidden;
    if (isText(node) && isShown && backgrounds.hides(node.parent as Element, look.colour))
      inline.addStruck(node.data);
    else if (isText(node) && isShown)
      inline.add(asShownIn(look.font, node.data.replace(/[ \t\r\n]+/g, ' ')), look.script);
    else if (look.isStruck && !look.isHidden)
      inline.addStruck(isText(node) ? node.data : isTag(node) && node.name === 's' ? ' ' : '');
    if (!isTag(node) || (node.name === 'hidden-text' && node.attribs['is-hidden'] === 'true')) return;
    if (!isShown && !['p', 'h', 'span', 'a'].includes(node.name)) return;
    const text = FIXED_TEXTS.get(node.name) ?? formField(node) ?? readAside(node);
    if (text !== undefined) inline.add(text);
    else for (const child of node.children) read(child, look);
  };
  read(paragraph, {});
  const isHidden = childrenOf(paragraph, 'hidden-paragraph').some(
    ({ attribs }) => attribs['is-hidden'] === 'true',
  );
  return isHidden ? '' : inline.take().trimEnd();
}

/** A checkbox or drop-down list that came from Word. */
function formField(element: Element): string | undefined {
  if (element.name !== 'fieldmark') return undefined;
  const valuesOf = (name: string): (string | undefined)[] =>
    childrenOf(element, 'param')
      .filter(({ attribs }) => attribs.name === name)
      .map(({ attribs }) => attribs.value);
  if (element.attribs.type?.endsWith('FORMCHECKBOX'))
    return checkbox(valuesOf('Checkbox_Checked')[0] === 'true');
  return valuesOf('Dropdown_ListEntry')[Number(valuesOf('Dropdown_Selected')[0] ?? 0)];
}
