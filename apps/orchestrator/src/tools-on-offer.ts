import { asOffered, type Material, type ToolDeclaration, type ToolOffer } from '@toolyard/catalog';
import type { Model } from '@toolyard/llm';
import { OFFLINE_MODEL } from '@toolyard/platform';
import type { Transcript } from '@toolyard/turns';

export interface Offer {
  tools: ToolOffer[];
  /** What the tools that were held back would have worked on. */
  lacking: Material[];
}

/** Of the tools that a turn may call, those that have something to work on. */
export function offerOf(allowed: ToolDeclaration[], { holdings }: Transcript, model: Model): Offer {
  // The planner spends no tokens, and tells the user what the tools answer when there is nothing.
  const lacks = (material: Material): boolean => !holdings[material] && model.name !== OFFLINE_MODEL;
  return {
    tools: allowed.filter(({ worksOn }) => !worksOn || !lacks(worksOn)).map((tool) => asOffered(tool, lacks)),
    lacking: [...new Set(allowed.flatMap(({ worksOn }) => (worksOn && lacks(worksOn) ? [worksOn] : [])))],
  };
}
