import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Sources1798400000300 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE sources (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        name text NOT NULL,
        description text,
        kind text NOT NULL,
        dialect text NOT NULL,
        -- The URL without its password, and the whole of it encrypted.
        address text NOT NULL,
        sealed_url text NOT NULL,
        ca_certificate text,
        schemas text[],
        tables text[],
        session_settings jsonb NOT NULL,
        table_count integer NOT NULL DEFAULT 0,
        warnings text[] NOT NULL DEFAULT '{}',
        -- Raised with every change to the source, its tables or their notes.
        revision integer NOT NULL DEFAULT 0,
        refreshed_at timestamptz NOT NULL DEFAULT now(),
        refresh_tried_at timestamptz NOT NULL DEFAULT now(),
        refresh_error text,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE UNIQUE INDEX sources_name ON sources (workspace_id, lower(name));
      CREATE INDEX sources_due ON sources (refresh_tried_at);

      CREATE TABLE source_tables (
        source_id uuid REFERENCES sources ON DELETE CASCADE,
        name text,
        definition jsonb NOT NULL,
        -- Null until the table has been measured.
        profile jsonb,
        profiled_at timestamptz,
        PRIMARY KEY (source_id, name)
      );

      -- What editors have added. A row stays while its table is gone or not chosen.
      CREATE TABLE source_notes (
        source_id uuid REFERENCES sources ON DELETE CASCADE,
        name text,
        notes jsonb NOT NULL,
        PRIMARY KEY (source_id, name)
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE source_notes, source_tables, sources');
  }
}
