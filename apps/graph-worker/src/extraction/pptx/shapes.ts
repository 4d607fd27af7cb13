import type { Element } from 'domhandler';
import type { Block } from '../block.js';
import { type Row, tableBlocks } from '../common/table.js';
import { childOf, childrenOf, countOf, descendants, firstDescendant } from '../common/tree.js';
import { paragraphsOf } from '../office/drawing-text.js';
import { graphicLines } from '../office/graphics.js';
import type { Relationships } from '../office/relationships.js';
import type { Backgrounds } from './backgrounds.js';
import { type Place, placeOf } from './places.js';

export interface Shape {
  /** The type of placeholder that it fills, or ''. */
  role: string;
  blocks: Block[];
  /** Unset in a group, or where the layout places it. */
  place?: Place;
}

interface Surroundings {
  related: Relationships;
  page: number;
  /** The slide's size, for shapes whose place is given in the slide's own units. */
  size: Element | undefined;
  backgrounds?: Backgrounds;
}

/** What a slide or a page of notes shows. */
export function shapesOf(slide: Element | undefined, surroundings: Surroundings): Shape[] {
  let layout: Element | undefined;
  const { related, page, backgrounds } = surroundings;
  const blocksOf = (lines: string[]): Block[] => lines.map((text) => ({ text, page }));
  const textIn = (holder: Element, listStyle?: Element): Block[] =>
    blocksOf(
      paragraphsOf(childOf(holder, 'txBody'), [listStyle], (look) => backgrounds?.hides(holder, look)),
    );

  const read = (shape: Element, size: Element | undefined): Shape[] => {
    // The choice after the first is the same content again, for older programs.
    if (shape.name === 'AlternateContent')
      return childrenOf(childrenOf(shape)[0]).flatMap((each) => read(each, size));
    const [description] = childrenOf(shape);
    const place = size && placeOf(shape);
    if (isOn(childOf(description, 'cNvPr')?.attribs.hidden) || (place && isOffSlide(place, size))) return [];
    if (shape.name === 'grpSp') return childrenOf(shape).flatMap((each) => read(each, undefined));

    const placeholder = childOf(description, 'nvPr', 'ph');
    const role = placeholder?.attribs.type ?? '';
    const graphic = childOf(shape, 'graphic', 'graphicData');
    const table = childOf(graphic, 'tbl');
    if (table) return [{ role, blocks: tableBlocks(rowsOf(table, textIn).map((row) => ({ ...row, page }))) }];
    if (graphic) return [{ role, blocks: blocksOf(graphicLines(graphic, related)) }];
    const index = placeholder?.attribs.idx;
    const inherited = index ? listStyleOf((layout ??= related.partOfKind('slideLayout')), index) : undefined;
    return [{ role, place, blocks: textIn(shape, inherited) }];
  };
  return childrenOf(childOf(slide, 'cSld', 'spTree')).flatMap((shape) => read(shape, surroundings.size));
}

function listStyleOf(layout: Element | undefined, index: string): Element | undefined {
  const shape = descendants(layout, 'sp').find((each) => firstDescendant(each, 'ph')?.attribs.idx === index);
  return childOf(shape, 'txBody', 'lstStyle');
}

function rowsOf(table: Element, textIn: (cell: Element) => Block[]): Row[] {
  return childrenOf(table, 'tr').map((row) => ({
    cells: childrenOf(row, 'tc')
      .filter(({ attribs }) => !isOn(attribs.hMerge) && !isOn(attribs.vMerge))
      .map((cell) => ({
        blocks: textIn(cell),
        columnSpan: countOf(cell.attribs.gridSpan),
        rowSpan: countOf(cell.attribs.rowSpan),
      })),
  }));
}

/** People park old text beside the slide, where no audience sees it. */
function isOffSlide({ left, top, right, bottom }: Place, size: Element | undefined): boolean {
  return right < 0 || bottom < 0 || left > Number(size?.attribs.cx) || top > Number(size?.attribs.cy);
}

function isOn(value: string | undefined): boolean {
  return value === '1' || value === 'true';
}
