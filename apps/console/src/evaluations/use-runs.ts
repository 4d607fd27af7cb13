import type { Evaluation, EvaluationSummary } from '@toolyard/client';
import type { SWRResponse } from 'swr';
import { everyPage, nullIfGone, POLLED, useQuery } from '../state/queries.js';
import { api } from '../state/session.js';
import { isRunning } from './runs.js';

const PROGRESS_MS = 2000;

const WHILE_RUNNING = {
  refreshInterval: (runs?: (EvaluationSummary | null)[]): number =>
    runs?.some((run) => run && isRunning(run)) ? PROGRESS_MS : POLLED.refreshInterval,
};

/** Newest first. */
export function useSummaries(): SWRResponse<EvaluationSummary[], unknown> {
  return useQuery(['evaluations'], () => everyPage((page) => api.evaluations.list(page)), WHILE_RUNNING);
}

/** Null for one that has been deleted. */
export function useRuns(ids: string[]): SWRResponse<(Evaluation | null)[], unknown> {
  const read = (): Promise<(Evaluation | null)[]> =>
    Promise.all(ids.map((id) => api.evaluations.get(id).catch(nullIfGone)));
  return useQuery(['evaluations', ...ids], read, WHILE_RUNNING);
}
