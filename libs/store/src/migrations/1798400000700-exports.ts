import type { MigrationInterface, QueryRunner } from 'typeorm';

// The gateway deletes a row when its download ends. If it dies first, the row goes with its call, and the file expires.
export class Exports1798400000700 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE exports (
        id uuid PRIMARY KEY,
        call_id uuid NOT NULL REFERENCES tool_calls ON DELETE CASCADE,
        actor json NOT NULL,
        format text NOT NULL,
        outcome jsonb
      );
      CREATE INDEX ON exports (call_id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE exports');
  }
}
