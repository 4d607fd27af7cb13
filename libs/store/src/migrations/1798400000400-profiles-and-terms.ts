import type { MigrationInterface, QueryRunner } from 'typeorm';

// The triggers run at commit, so that no long import or write holds a workspace's revision, and a preview that is
// rolled back never touches it. Each takes the revision before a profile.
export class ProfilesAndTerms1798400000400 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const [{ schema }] = await runner.query('SELECT quote_ident(current_schema()) AS schema');
    const definer = `SECURITY DEFINER SET search_path = ${schema}, pg_temp`;
    const atCommit = 'DEFERRABLE INITIALLY DEFERRED FOR EACH ROW';
    await runner.query(`
      ALTER TABLE rounds ADD context json;

      CREATE TABLE terms (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        term text NOT NULL,
        term_key text NOT NULL,
        definition text NOT NULL,
        synonyms text[] NOT NULL DEFAULT '{}',
        created_at timestamptz NOT NULL DEFAULT now(),
        updated_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (workspace_id, term_key)
      );

      -- It changes with anything that the model is told of a workspace. One that never had any has no row.
      CREATE TABLE data_revisions (
        workspace_id uuid PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
        revision text NOT NULL
      );
      INSERT INTO data_revisions SELECT workspace_id, '0' FROM user_tables UNION SELECT workspace_id, '0' FROM sources;

      -- A profile is true of its table's rows exactly while due_at is null. version counts their changes.
      CREATE TABLE table_profiles (
        table_id uuid PRIMARY KEY REFERENCES user_tables ON DELETE CASCADE,
        version bigint NOT NULL DEFAULT 0,
        due_at timestamptz DEFAULT now(),
        columns json NOT NULL DEFAULT '[]',
        brief_columns json NOT NULL DEFAULT '[]',
        bytes integer GENERATED ALWAYS AS (octet_length(columns::text)) STORED
      );
      CREATE INDEX ON table_profiles (due_at) WHERE due_at IS NOT NULL;
      INSERT INTO table_profiles (table_id) SELECT id FROM user_tables;

      CREATE FUNCTION revise_data(workspace uuid) RETURNS void LANGUAGE sql ${definer} AS $$
        INSERT INTO data_revisions SELECT id, pg_current_xact_id()::text FROM workspaces WHERE id = workspace
        ON CONFLICT (workspace_id) DO UPDATE SET revision = excluded.revision
        WHERE data_revisions.revision <> excluded.revision
      $$;

      CREATE FUNCTION revise_data_of_row() RETURNS trigger LANGUAGE plpgsql ${definer} AS $$
      BEGIN
        PERFORM revise_data(coalesce(NEW.workspace_id, OLD.workspace_id));
        RETURN NULL;
      END $$;

      -- The wait lets whoever changed a small table profile it at once, and lets a run of changes end.
      CREATE FUNCTION outdate_profile() RETURNS trigger LANGUAGE plpgsql ${definer} AS $$
      DECLARE
        target uuid := to_jsonb(NEW) ->> TG_ARGV[0];
      BEGIN
        PERFORM revise_data(workspace_id) FROM user_tables WHERE id = target;
        INSERT INTO table_profiles (table_id, due_at)
        SELECT id, clock_timestamp() + interval '2 seconds' FROM user_tables WHERE id = target
        ON CONFLICT (table_id) DO UPDATE SET version = table_profiles.version + 1, due_at = excluded.due_at;
        RETURN NULL;
      END $$;
      REVOKE ALL ON FUNCTION revise_data, revise_data_of_row, outdate_profile FROM PUBLIC;

      CREATE CONSTRAINT TRIGGER revise_data AFTER INSERT OR UPDATE OR DELETE ON terms
        ${atCommit} EXECUTE FUNCTION revise_data_of_row();
      CREATE CONSTRAINT TRIGGER revise_data AFTER INSERT OR UPDATE OR DELETE ON user_tables
        ${atCommit} EXECUTE FUNCTION revise_data_of_row();
      CREATE CONSTRAINT TRIGGER revise_data AFTER INSERT OR UPDATE OF revision OR DELETE ON sources
        ${atCommit} EXECUTE FUNCTION revise_data_of_row();
      -- Every import, write and undo is a change.
      CREATE CONSTRAINT TRIGGER outdate_profile AFTER INSERT OR UPDATE OF undone_at ON table_changes
        ${atCommit} EXECUTE FUNCTION outdate_profile('table_id');
      CREATE CONSTRAINT TRIGGER outdate_profile AFTER UPDATE OF columns ON user_tables ${atCommit}
        WHEN (jsonb_path_query_array(OLD.columns::jsonb, '$[*].type') <> jsonb_path_query_array(NEW.columns::jsonb, '$[*].type'))
        EXECUTE FUNCTION outdate_profile('id');
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP FUNCTION revise_data, revise_data_of_row, outdate_profile CASCADE;
      DROP TABLE table_profiles, data_revisions, terms;
      ALTER TABLE rounds DROP context`);
  }
}
