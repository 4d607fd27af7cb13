import type { Chart, Invocation, VerifiedQuery } from '@toolyard/client';
import pLimit from 'p-limit';
import { useEffect, useState } from 'react';
import { results } from '../calls/schemas.js';
import { timezone } from '../state/preferences.js';
import { refreshHere } from '../state/topics.js';
import { api } from '../state/session.js';

/** A page of many queries must not take all of a source's few connections. */
const inTurn = pLimit(3);

export interface LiveResult extends Invocation {
  chart: Chart | undefined;
  at: string;
}

interface Outcome {
  data?: LiveResult;
  error?: unknown;
}

/** Runs the query for each new `round` above 0. Nothing of an earlier run is given, since it would pass for current. */
export function useLiveResult(query: VerifiedQuery, round: number): Outcome {
  const run = JSON.stringify([query.id, query.sql, query.source, round]);
  const [outcome, setOutcome] = useState<Outcome & { run: string }>();
  useEffect(() => {
    if (round === 0) return;
    const controller = new AbortController();
    const { signal } = controller;
    inTurn(() => read(query, signal)).then(
      (data) => signal.aborted || setOutcome({ run, data }),
      (error: unknown) => signal.aborted || setOutcome({ run, error }),
    );
    return () => controller.abort();
  }, [run]);
  return outcome?.run === run ? outcome : {};
}

async function read(query: VerifiedQuery, signal: AbortSignal): Promise<LiveResult> {
  signal.throwIfAborted();
  const invocation = await api.queries.run(query.id, { timezone: timezone(), signal });
  // A run may show that the query is broken, or no longer is.
  if ((invocation.result.status === 'error') !== !!query.broken) refreshHere('queries');
  return { ...invocation, at: new Date().toISOString(), chart: await chartOf(invocation, signal) };
}

/** The rows stand without a chart, so a failure to choose one is no error. */
async function chartOf({ result }: Invocation, signal: AbortSignal): Promise<Chart | undefined> {
  const { data } = results.rows.safeParse(result);
  if (!data || data.truncated || data.rows.length < 2 || data.columns.length < 2) return undefined;
  const input = { columns: data.columns, rows: data.rows };
  const chosen = await api.tools.invoke('recommend_chart', input, { signal }).catch(() => undefined);
  const chart = results.chart.safeParse(chosen?.result).data?.chart;
  return chart?.type === 'table' ? undefined : chart;
}
