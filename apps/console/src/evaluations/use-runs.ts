import type { Evaluation, EvaluationSummary } from '@toolyard/client';
import { useEffect } from 'react';
import type { SWRResponse } from 'swr';
import { nullIfGone, useAll, useQuery } from '../state/queries.js';
import { api } from '../state/session.js';
import { isRunning } from './runs.js';

const PROGRESS_MS = 1500;

/** Reads again after each reading in which a run goes on. SWR picks its own interval before the first has come. */
function useProgress<Run extends EvaluationSummary | null>(
  query: SWRResponse<Run[], unknown>,
): SWRResponse<Run[], unknown> {
  const { data, isValidating, mutate } = query;
  const isDue = !isValidating && !!data?.some((run) => run && isRunning(run));
  useEffect(() => {
    if (!isDue) return;
    const timer = setInterval(() => document.hidden || void mutate(), PROGRESS_MS);
    return () => clearInterval(timer);
  }, [isDue, mutate]);
  return query;
}

/** Newest first. */
export function useSummaries(): SWRResponse<EvaluationSummary[], unknown> {
  return useProgress(useAll(['evaluations'], (page) => api.evaluations.list(page)));
}

/** Null for one that has been deleted. */
export function useRuns(ids: string[]): SWRResponse<(Evaluation | null)[], unknown> {
  return useProgress(
    useQuery(['evaluations', ...ids], () =>
      Promise.all(ids.map((id) => api.evaluations.get(id).catch(nullIfGone))),
    ),
  );
}
