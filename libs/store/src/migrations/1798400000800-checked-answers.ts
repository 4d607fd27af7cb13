import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CheckedAnswers1798400000800 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE turns ADD figures json NOT NULL DEFAULT '[]';

      CREATE TABLE verified_queries (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        question text NOT NULL,
        question_key text NOT NULL,
        sql text NOT NULL,
        -- No foreign key: a query outlives its source, and must not turn into one on the uploads.
        source_id uuid,
        -- The tables and columns that it read when it last ran.
        needs jsonb NOT NULL,
        user_id uuid REFERENCES users ON DELETE SET NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        updated_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE UNIQUE INDEX ON verified_queries (workspace_id, md5(question_key));
      CREATE INDEX ON verified_queries (user_id);
      CREATE CONSTRAINT TRIGGER revise_data AFTER INSERT OR UPDATE OR DELETE ON verified_queries
        DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION revise_data_of_row();

      CREATE TABLE feedback (
        turn_id uuid PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
        workspace_id uuid NOT NULL,
        rating text NOT NULL,
        comment text,
        reviewed boolean NOT NULL DEFAULT false,
        updated_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX ON feedback (workspace_id, updated_at, turn_id);

      CREATE TABLE evaluations (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        user_id uuid REFERENCES users ON DELETE SET NULL,
        plan jsonb NOT NULL,
        skipped json NOT NULL,
        status text NOT NULL DEFAULT 'running',
        error json,
        created_at timestamptz NOT NULL DEFAULT now(),
        finished_at timestamptz
      );
      CREATE INDEX ON evaluations (workspace_id, id);
      CREATE INDEX ON evaluations (user_id);

      -- A copy of each query and of what its turn found, since both may be gone when two runs are compared.
      CREATE TABLE evaluation_items (
        evaluation_id uuid REFERENCES evaluations ON DELETE CASCADE,
        query_id uuid,
        query json NOT NULL,
        call_id uuid,
        turn_id uuid,
        verdict text,
        prompt_tokens integer NOT NULL DEFAULT 0,
        completion_tokens integer NOT NULL DEFAULT 0,
        seconds double precision NOT NULL DEFAULT 0,
        untraced_figures integer NOT NULL DEFAULT 0,
        details json,
        PRIMARY KEY (evaluation_id, query_id)
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE evaluation_items, evaluations, feedback, verified_queries;
      ALTER TABLE turns DROP figures`);
  }
}
