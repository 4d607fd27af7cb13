import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolyard/access';
import { Evaluation, EvaluationSummary, type Page, type PageQuery } from '@toolyard/contracts';
import { notFound } from '@toolyard/platform';
import { Database, IsoTime, statement } from '@toolyard/store';
import { pageById } from '../http/paging.js';

const times = { created_at: IsoTime, finished_at: IsoTime.nullable() };

const SUMMARY = `id, status, error, plan->>'agent' AS agent, plan->>'model' AS model, user_id, created_at, finished_at, totals.*`;
const FROM = `FROM evaluations, LATERAL (
  SELECT count(*) FILTER (WHERE verdict = 'same')::int AS passed, count(verdict)::int AS answered, count(*)::int AS total,
    json_build_object('prompt_tokens', sum(prompt_tokens), 'completion_tokens', sum(completion_tokens)) AS usage,
    round(sum(seconds)::numeric, 3)::float8 AS seconds
  FROM evaluation_items WHERE evaluation_id = evaluations.id
) totals`;

const LIST = statement(
  `SELECT ${SUMMARY} ${FROM} WHERE workspace_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3`,
  EvaluationSummary.extend(times),
);

// A source's row security goes by attributes, so rows that were read with some are not for a reader with others.
const GET = statement(
  `SELECT ${SUMMARY}, skipped, to_json(ARRAY(
     SELECT json_build_object(
       'query_id', query_id, 'question', query->'question', 'passed', verdict = 'same', 'verdict', verdict, 'turn_id', turn_id,
       'usage', json_build_object('prompt_tokens', prompt_tokens, 'completion_tokens', completion_tokens),
       'seconds', seconds, 'untraced_figures', untraced_figures,
       'details', CASE WHEN plan #> '{actor,attributes}' = $2::jsonb THEN details END
     ) FROM evaluation_items WHERE evaluation_id = evaluations.id ORDER BY query_id
   )) AS items
   ${FROM} WHERE id = $1`,
  Evaluation.extend(times),
);

@Injectable()
export class EvaluationReader {
  constructor(private readonly database: Database) {}

  list({ workspace_id }: Actor, page: PageQuery): Promise<Page<EvaluationSummary>> {
    return pageById(page, (before, count) => this.database.all(LIST, [workspace_id, before, count]));
  }

  async get({ attributes }: Actor, id: string): Promise<Evaluation> {
    const evaluation = await this.database.first(GET, [id, JSON.stringify(attributes)]);
    if (!evaluation) throw notFound('evaluation');
    return evaluation;
  }
}
