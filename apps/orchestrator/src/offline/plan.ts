import type { DataDescription } from '@toolyard/agent';
import type { JsonObject, ToolResult } from '@toolyard/contracts';
import type { Phrases } from './phrases.js';

export type Step = { name: string; arguments: JsonObject };

/** Yields the calls of each round, is given their results, and returns what it has found. */
export type Plan<Outcome = string> = Generator<Step[], Outcome, ToolResult[]>;

export type Situation = {
  question: string;
  phrases: Phrases;
  offered: Set<string>;
  hasDocuments: boolean;
  data?: DataDescription | undefined;
};

/** The named groups of a rule's pattern. */
export type Captures = Partial<Record<string, string>>;

/** Returns the answer, or undefined to leave the question to the next rule. */
export type Rule = (situation: Situation, captures: Captures) => Plan<string | undefined>;

/** Ends a plan. The planner explains it to the user. */
export class StepFailed extends Error {
  constructor(
    readonly tool: string,
    readonly result: ToolResult | undefined,
  ) {
    super(result?.message);
  }
}

export function* call(name: string, input: JsonObject = {}): Plan<ToolResult> {
  const [result] = yield [{ name, arguments: input }];
  if (!result || result.status === 'error') throw new StepFailed(name, result);
  return result;
}
