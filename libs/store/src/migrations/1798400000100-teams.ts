import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Teams1798400000100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE users ADD invites_newcomers boolean NOT NULL DEFAULT false;

      -- A workspace with deleted_at has no members, and is being emptied.
      ALTER TABLE workspaces ADD created_by uuid REFERENCES users ON DELETE SET NULL, ADD deleted_at timestamptz;
      CREATE INDEX ON workspaces (created_by) WHERE created_by IS NOT NULL;
      CREATE INDEX ON workspaces (deleted_at) WHERE deleted_at IS NOT NULL;

      -- Of a member by a JWT's claim: when the token that set their role was issued.
      ALTER TABLE members ADD claimed_at timestamptz;

      -- Their conversations and images are kept for a while, in case they return. A row may outlast their return.
      CREATE TABLE former_members (
        workspace_id uuid REFERENCES workspaces ON DELETE CASCADE,
        user_id uuid REFERENCES users ON DELETE CASCADE,
        removed_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (workspace_id, user_id)
      );

      -- Of an image or a conversation's document: the one member who can see it.
      ALTER TABLE files ADD private_to uuid;

      CREATE TABLE invitations (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL,
        created_by uuid NOT NULL,
        hash text NOT NULL UNIQUE,
        role text NOT NULL CHECK (role IN ('viewer', 'editor', 'owner')),
        sign_up boolean NOT NULL,
        uses integer NOT NULL DEFAULT 0,
        max_uses integer NOT NULL,
        -- Those who have gone from the workspace since it was made.
        barred uuid[] NOT NULL DEFAULT '{}',
        created_at timestamptz NOT NULL DEFAULT now(),
        expires_at timestamptz NOT NULL,
        FOREIGN KEY (workspace_id, created_by) REFERENCES members ON DELETE CASCADE
      );
      CREATE INDEX ON invitations (workspace_id, created_by);

      ALTER TABLE table_changes ADD undone_by uuid;
      UPDATE table_changes SET undone_by = user_id WHERE undone_at IS NOT NULL;

      -- A key that was used in one workspace neither shows nor gets in the way in another.
      DROP INDEX turns_user_id_idempotency_key_idx, tool_calls_user_id_idempotency_key_idx;
      CREATE UNIQUE INDEX ON turns (user_id, idempotency_key, workspace_id) WHERE idempotency_key IS NOT NULL;
      CREATE UNIQUE INDEX ON tool_calls (user_id, idempotency_key, (plan #>> '{actor,workspace_id}'))
        WHERE idempotency_key IS NOT NULL;
      CREATE INDEX direct_calls ON tool_calls ((plan #>> '{actor,workspace_id}')) WHERE turn_id IS NULL;
    `);
  }

  async down(): Promise<void> {
    throw new Error('What a team shares has no place in an earlier release. Restore a backup.');
  }
}
