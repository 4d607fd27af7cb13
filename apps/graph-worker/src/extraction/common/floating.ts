import { type Element, isTag } from 'domhandler';
import { childrenOf } from './tree.js';

/** In paragraphs and tables: about a page. */
const REACH = 30;

/** Text flows, so what a floating picture or shape lies behind is not known. It may be any text near its anchor. */
export class Floating {
  private readonly reached = new Set<Element>();

  constructor(drawings: Element[], containers: string[]) {
    const places = new Map<Element, Map<Element, number>>();
    const flows = new Map<Element, Element[]>();
    for (const drawing of drawings) {
      const line = ancestry(drawing);
      const at = line.findLastIndex(({ name }) => containers.includes(name));
      const [block, container] = [line[at - 1], line[at]];
      if (!block || !container) continue;
      const flow = flows.get(container) ?? childrenOf(container);
      flows.set(container, flow);
      places.set(container, places.get(container) ?? new Map(flow.map((each, i) => [each, i])));
      const place = places.get(container)?.get(block) ?? 0;
      for (const near of flow.slice(Math.max(0, place - REACH), place + REACH + 1)) this.reached.add(near);
    }
  }

  mayLieBehind(element: Element): boolean {
    return ancestry(element).some((each) => this.reached.has(each));
  }
}

/** The element, then those around it. */
export function ancestry(element: Element): Element[] {
  const line = [element];
  for (let { parent } = element; parent && isTag(parent); { parent } = parent) line.push(parent);
  return line;
}
