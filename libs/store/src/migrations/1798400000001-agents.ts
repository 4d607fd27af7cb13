import type { MigrationInterface, QueryRunner } from 'typeorm';

// A list that is null means all. It keeps the id of what has been deleted, so that it can never widen to that.
export class Agents1798400000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE agents (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        name text NOT NULL,
        name_key text NOT NULL,
        instructions text,
        model text,
        tools text[],
        library_ids uuid[],
        source_ids uuid[],
        starters text[] NOT NULL DEFAULT '{}',
        created_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (workspace_id, name_key)
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE agents');
  }
}
