import type { Evaluation, EvaluationItem, EvaluationSummary } from '@toolyard/client';

/** What two runs are called side by side, since they may have the same agent and model. */
export const RUN_LETTERS = ['A', 'B'];

export const isRunning = ({ status }: EvaluationSummary): boolean => status === 'running';

export function nameOf({ agent, model }: EvaluationSummary): string {
  return agent ? `${agent} · ${model}` : model;
}

/** 100% only if all passed. */
export function percent(passed: number, of: number): string {
  return `${passed === of ? 100 : Math.min(99.9, Math.round((1000 * passed) / of) / 10)}%`;
}

/** A question, and how each run did on it. */
export interface Line {
  id: string;
  question: string;
  /** In the order of the runs. Absent for one that didn't ask it. */
  items: (EvaluationItem | undefined)[];
}

export function linesOf(runs: Pick<Evaluation, 'items'>[]): Line[] {
  const byId = runs.map(({ items }) => new Map(items.map((item) => [item.query_id, item])));
  const questions = new Map(runs.flatMap(({ items }) => items.map((item) => [item.query_id, item.question])));
  return Array.from(questions, ([id, question]) => ({
    id,
    question,
    items: byId.map((items) => items.get(id)),
  }));
}

export const isAnsweredByAll = ({ items }: Line): boolean =>
  items.every((item) => item && item.passed !== null);

export const hasFailed = ({ items }: Line): boolean => items.some((item) => item?.passed === false);

export const differs = (line: Line): boolean => hasFailed(line) && line.items.some((item) => item?.passed);
