import type { MigrationInterface, QueryRunner } from 'typeorm';

// A personal workspace has its user's id, so schemas and logins keep their names and no table is copied.
export class Workspaces1798400000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await addWorkspaces(runner);
    await storePlans(runner);
    await checkWriters(runner);
    await refuseOlderReleases(runner);
  }

  async down(): Promise<void> {
    throw new Error('What a team shares has no place in an earlier release. Restore a backup.');
  }
}

async function addWorkspaces(runner: QueryRunner): Promise<void> {
  await runner.query(`
    CREATE TABLE workspaces (
      id uuid PRIMARY KEY,
      name text NOT NULL,
      personal_user_id uuid UNIQUE REFERENCES users ON DELETE CASCADE,
      external_id text UNIQUE,
      created_at timestamptz NOT NULL DEFAULT now()
    );

    CREATE TABLE members (
      workspace_id uuid REFERENCES workspaces ON DELETE CASCADE,
      user_id uuid REFERENCES users ON DELETE CASCADE,
      role text NOT NULL CHECK (role IN ('viewer', 'editor', 'owner')),
      created_at timestamptz NOT NULL DEFAULT now(),
      PRIMARY KEY (workspace_id, user_id)
    );
    CREATE INDEX ON members (user_id);

    INSERT INTO workspaces (id, name, personal_user_id, created_at) SELECT id, name, id, created_at FROM users;
    INSERT INTO members SELECT id, id, 'owner', created_at FROM users;

    CREATE FUNCTION open_personal_workspace() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    BEGIN
      INSERT INTO workspaces (id, name, personal_user_id) VALUES (NEW.id, NEW.name, NEW.id);
      INSERT INTO members (workspace_id, user_id, role) VALUES (NEW.id, NEW.id, 'owner');
      RETURN NULL;
    END $$;
    REVOKE ALL ON FUNCTION open_personal_workspace FROM PUBLIC;
    CREATE TRIGGER open_personal_workspace AFTER INSERT ON users FOR EACH ROW EXECUTE FUNCTION open_personal_workspace();

    ALTER TABLE user_tables RENAME user_id TO workspace_id;
    ALTER TABLE user_tables DROP CONSTRAINT user_tables_user_id_fkey,
      ADD FOREIGN KEY (workspace_id) REFERENCES workspaces ON DELETE CASCADE;

    ALTER TABLE files RENAME user_id TO workspace_id;
    ALTER TABLE files DROP CONSTRAINT files_user_id_fkey,
      ADD FOREIGN KEY (workspace_id) REFERENCES workspaces ON DELETE CASCADE;
    ALTER TABLE images ADD FOREIGN KEY (user_id) REFERENCES users ON DELETE CASCADE;

    ALTER TABLE conversations ADD workspace_id uuid;
    UPDATE conversations SET workspace_id = user_id;
    ALTER TABLE conversations ALTER workspace_id SET NOT NULL,
      ADD FOREIGN KEY (workspace_id) REFERENCES workspaces ON DELETE CASCADE;
    CREATE INDEX ON conversations (workspace_id, user_id, id);
    DROP INDEX conversations_by_activity;
    CREATE INDEX conversations_by_activity ON conversations (workspace_id, user_id, active_at, id) WHERE NOT hidden;

    -- No references: a change still says who made it when they are deleted.
    ALTER TABLE table_changes ADD user_id uuid, ADD approved_by uuid;
    UPDATE table_changes c SET user_id = t.workspace_id, approved_by = (
      SELECT call.user_id FROM tool_calls call
      WHERE call.turn_id = c.turn_id AND approval = 'approved' AND strpos(receipt::text, c.id::text) > 0 LIMIT 1
    ) FROM user_tables t WHERE t.id = c.table_id;
  `);
}

/** A client's own history moves out of the plan, which every call loads. */
async function storePlans(runner: QueryRunner): Promise<void> {
  const planOf = (row: string): string => `jsonb_build_object('version', 1, 'actor', jsonb_build_object(
    'user_id', ${row}.user_id, 'external_id', (SELECT external_id FROM users WHERE id = ${row}.user_id),
    'workspace_id', ${row}.user_id, 'role', 'owner', 'attributes', '{}'::jsonb))`;
  await runner.query(`
    ALTER TABLE turns ADD plan jsonb, ADD history json, ADD workspace_id uuid, ALTER options DROP NOT NULL;
    UPDATE turns SET workspace_id = user_id, history = options->'history', options = NULL,
      plan = ${planOf('turns')} || (
        SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM json_each(options)
        WHERE key IN ('model', 'timezone', 'displays', 'mode', 'approval', 'instructions')
      );
    ALTER TABLE turns DROP options, ALTER plan SET NOT NULL, ALTER workspace_id SET NOT NULL;

    -- Of a call that has no turn.
    ALTER TABLE tool_calls ADD plan jsonb;
    UPDATE tool_calls SET plan = ${planOf('tool_calls')} WHERE turn_id IS NULL;
  `);
}

/** The write login is the workspace's, so the functions that it must call check the member behind each write. */
async function checkWriters(runner: QueryRunner): Promise<void> {
  const [{ schema }] = await runner.query('SELECT quote_ident(current_schema()) AS schema');
  const definer = `SECURITY DEFINER SET search_path = ${schema}, pg_temp`;
  await runner.query(`
    CREATE OR REPLACE FUNCTION tenant_api.may_write(target user_tables) RETURNS boolean LANGUAGE sql AS $$
      SELECT target.is_writable AND has_table_privilege(
        session_user, format('tenant_%s.%I', replace(target.workspace_id::text, '-', ''), target.pg_table_name), 'INSERT'
      )
    $$;

    CREATE FUNCTION tenant_api.workspace_of(call tool_calls) RETURNS uuid LANGUAGE sql STABLE AS $$
      SELECT coalesce((SELECT workspace_id FROM turns WHERE id = call.turn_id), (call.plan #>> '{actor,workspace_id}')::uuid)
    $$;

    CREATE OR REPLACE FUNCTION tenant_api.begin_change(change uuid, call uuid, target uuid, statement text, sample integer)
    RETURNS boolean LANGUAGE plpgsql ${definer} AS $$
    BEGIN
      INSERT INTO table_changes (id, table_id, turn_id, sql, user_id, approved_by)
      SELECT change, t.id, c.turn_id, statement, c.user_id, CASE WHEN c.approval = 'approved' THEN c.user_id END
      FROM user_tables t JOIN tool_calls c ON tenant_api.workspace_of(c) = t.workspace_id
        JOIN members m ON m.workspace_id = t.workspace_id AND m.user_id = c.user_id AND m.role <> 'viewer'
      WHERE t.id = target AND c.id = call AND tenant_api.may_write(t) FOR KEY SHARE OF t;
      IF NOT FOUND THEN RETURN false; END IF;
      PERFORM set_config('toolyard.change_id', change::text, true), set_config('toolyard.sample', sample::text, true);
      RETURN true;
    END $$;

    -- The lock on the member orders the commit against their removal or demotion.
    CREATE OR REPLACE FUNCTION tenant_api.finish_change(call uuid, outcome json) RETURNS boolean
    LANGUAGE plpgsql ${definer} AS $$
    DECLARE
      writer members;
    BEGIN
      SELECT t.workspace_id, asked.user_id INTO writer.workspace_id, writer.user_id
      FROM tenant_api.open_change() c JOIN user_tables t ON t.id = c.table_id
        JOIN tool_calls asked ON asked.user_id = c.user_id AND tenant_api.workspace_of(asked) = t.workspace_id
      WHERE asked.id = call;
      IF NOT FOUND THEN RETURN false; END IF;
      PERFORM FROM members
      WHERE workspace_id = writer.workspace_id AND user_id = writer.user_id AND role <> 'viewer' FOR SHARE;
      IF NOT FOUND THEN
        RAISE invalid_role_specification USING MESSAGE = 'the user may no longer write in this workspace';
      END IF;
      RETURN record_receipt(call, outcome);
    END $$;
  `);
}

/** 0.1.0 knows no roles and no plans. Each process registers as it starts, and that one gives no format. */
async function refuseOlderReleases(runner: QueryRunner): Promise<void> {
  await runner.query(`
    ALTER TABLE installation ADD format integer;
    UPDATE installation SET format = 2;

    CREATE FUNCTION refuse_older_release() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
      RAISE 'A newer release of Toolyard has upgraded this database. Run that release, or restore a backup.';
    END $$;
    REVOKE ALL ON FUNCTION refuse_older_release FROM PUBLIC;
    CREATE TRIGGER refuse_older_release BEFORE INSERT ON installation
      FOR EACH ROW WHEN (coalesce(NEW.format, 1) < 2) EXECUTE FUNCTION refuse_older_release();
  `);
}
