import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolyard/access';
import { executeSql } from '@toolyard/catalog/sql/sql.tool';
import { Feedback, type FeedbackQuery, JsonObject, type NewFeedback, type Page } from '@toolyard/contracts';
import { ApiError, notFound } from '@toolyard/platform';
import { Database, IsoTime, statement } from '@toolyard/store';
import { z } from 'zod';
import { pageByTime } from '../http/paging.js';

// The arguments are read here and not in SQL, which can read no field of JSON that has a NUL anywhere.
const Calls = z
  .array(z.object({ arguments: JsonObject, succeeded: z.boolean().nullable() }))
  .transform((calls) =>
    calls.flatMap(({ arguments: input, succeeded }) => {
      const query = executeSql.input.safeParse(input).data;
      return query ? { sql: query.sql, source: query.source ?? null, succeeded: succeeded === true } : [];
    }),
  );
const Row = Feedback.extend({ statements: Calls, updated_at: IsoTime });

const COLUMNS = `turn_id, turn.user_id, users.name AS user_name, rating, comment, query, plan->>'agent' AS agent,
  reviewed, feedback.updated_at,
  coalesce((SELECT text FROM rounds WHERE turn_id = turn.id ORDER BY round DESC LIMIT 1), '') AS answer,
  to_json(ARRAY(
    SELECT json_build_object('arguments', arguments, 'succeeded', succeeded) FROM tool_calls
    WHERE turn_id = turn.id AND tool_name = '${executeSql.name}' ORDER BY round, position
  )) AS statements`;
const FROM = 'FROM feedback JOIN turns turn ON turn.id = turn_id JOIN users ON users.id = turn.user_id';

const GET = statement(`SELECT ${COLUMNS} ${FROM} WHERE turn_id = $1`, Row);
const LIST = statement(
  `SELECT ${COLUMNS}, turn_id AS id, (extract(epoch FROM feedback.updated_at) * 1e6)::bigint AS micros ${FROM}
   WHERE feedback.workspace_id = $1 AND rating = coalesce($2, rating) AND reviewed = coalesce($3, reviewed)
     AND (feedback.updated_at, turn_id) < (timestamptz 'epoch' + $4::bigint * interval '1 microsecond', $5)
   ORDER BY feedback.updated_at DESC, turn_id DESC LIMIT $6`,
  Row.extend({ id: z.string(), micros: z.string() }),
);
const GIVE = statement(
  `INSERT INTO feedback (turn_id, workspace_id, rating, comment)
   SELECT id, workspace_id, $2, $3 FROM turns WHERE id = $1 AND finished_at IS NOT NULL
   ON CONFLICT (turn_id) DO UPDATE SET rating = $2, comment = $3, reviewed = false, updated_at = now()
   RETURNING turn_id`,
);
const WITHDRAW = statement('DELETE FROM feedback WHERE turn_id = $1');
const SET_REVIEWED = statement('UPDATE feedback SET reviewed = $2 WHERE turn_id = $1');

/** It holds no copy of a turn, so deleting the conversation takes back what was shared. */
@Injectable()
export class FeedbackQueue {
  constructor(private readonly database: Database) {}

  /** Feedback that is given anew goes back into the queue. */
  async give(turnId: string, { rating, comment }: NewFeedback): Promise<Feedback> {
    if (!(await this.database.first(GIVE, [turnId, rating, comment || null])))
      throw new ApiError(409, 'turn_not_ended', 'The turn has no answer to rate yet. Wait for it to end.');
    return this.get(turnId);
  }

  async withdraw(turnId: string): Promise<void> {
    await this.database.all(WITHDRAW, [turnId]);
  }

  async list({ workspace_id }: Actor, { rating, reviewed, ...page }: FeedbackQuery): Promise<Page<Feedback>> {
    const { items, next_cursor } = await pageByTime(page, (micros, id, count) =>
      this.database.all(LIST, [workspace_id, rating, reviewed, micros, id, count]),
    );
    return { items: items.map(({ id: _id, ...feedback }) => feedback), next_cursor };
  }

  async setReviewed(turnId: string, reviewed: boolean): Promise<Feedback> {
    await this.database.all(SET_REVIEWED, [turnId, reviewed]);
    return this.get(turnId);
  }

  private async get(turnId: string): Promise<Feedback> {
    const feedback = await this.database.first(GET, [turnId]);
    if (!feedback) throw notFound('feedback');
    return feedback;
  }
}
