import type { MigrationInterface, QueryRunner } from 'typeorm';

// Every document belongs to a library. A conversation's own has the conversation's id, so no index is copied.
export class Libraries1798400000200 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await addLibraries(runner);
    await forgetDeletedDocuments(runner);
  }

  async down(): Promise<void> {
    throw new Error('Libraries have no place in an earlier release. Restore a backup.');
  }
}

async function addLibraries(runner: QueryRunner): Promise<void> {
  await runner.query(`
    -- One with a name is shared by its workspace. A conversation gets its own with its first document or mind map.
    CREATE TABLE libraries (
      id uuid PRIMARY KEY,
      workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
      conversation_id uuid UNIQUE REFERENCES conversations ON DELETE CASCADE CHECK (conversation_id = id),
      name text CHECK ((name IS NULL) <> (conversation_id IS NULL)),
      description text,
      created_at timestamptz NOT NULL DEFAULT now()
    );
    CREATE INDEX ON libraries (workspace_id, conversation_id);
    CREATE UNIQUE INDEX library_names ON libraries (workspace_id, lower(name)) WHERE name IS NOT NULL;

    INSERT INTO libraries (id, workspace_id, conversation_id, created_at)
    SELECT id, workspace_id, id, created_at FROM conversations
    WHERE id IN (SELECT conversation_id FROM documents UNION SELECT conversation_id FROM mindmaps);

    ALTER TABLE postings RENAME conversation_id TO library_id;
    ALTER TABLE mentions RENAME conversation_id TO library_id;
    ALTER TABLE relations RENAME conversation_id TO library_id;
    ALTER TABLE mindmaps RENAME conversation_id TO library_id;
    ALTER TABLE mindmaps DROP CONSTRAINT mindmaps_conversation_id_fkey,
      ADD FOREIGN KEY (library_id) REFERENCES libraries ON DELETE CASCADE;

    -- shared repeats what its library is, for the trigger that runs when that has gone.
    -- replaces is the file that answers until this one is completed.
    ALTER TABLE documents RENAME conversation_id TO library_id;
    ALTER TABLE documents DROP CONSTRAINT documents_conversation_id_fkey,
      ADD FOREIGN KEY (library_id) REFERENCES libraries ON DELETE CASCADE,
      ADD shared boolean NOT NULL DEFAULT false, ADD replaces uuid, ADD added_by uuid, ADD sha256 text COLLATE "C";
    CREATE INDEX ON documents (library_id, filename);
    CREATE INDEX ON documents (sha256);
    ALTER TABLE files DROP content_hash;

    -- For the files of 0.1.0. Later ones are hashed as they arrive.
    CREATE FUNCTION file_sha256(file uuid) RETURNS text LANGUAGE sql STABLE AS $$
      SELECT encode(sha256(coalesce(string_agg(bytes, '' ORDER BY position), '')), 'hex') FROM file_pieces WHERE file_id = file
    $$;
    REVOKE ALL ON FUNCTION file_sha256 FROM PUBLIC;

    CREATE OR REPLACE FUNCTION document_counts(conversation uuid) RETURNS json LANGUAGE sql STABLE AS $$
      SELECT json_build_object(
        'pending', count(*) FILTER (WHERE status = 'pending'),
        'processing', count(*) FILTER (WHERE status = 'processing'),
        'completed', count(*) FILTER (WHERE status = 'completed'),
        'failed', count(*) FILTER (WHERE status = 'failed'))
      FROM documents WHERE library_id = $1
    $$;
  `);
}

/** However a document goes, be it deleted, replaced or with its library, what quotes it is dealt with here. */
async function forgetDeletedDocuments(runner: QueryRunner): Promise<void> {
  await runner.query(String.raw`
    CREATE INDEX quoting_calls ON tool_calls USING gin (file_ids) WHERE file_ids IS NOT NULL AND source_deleted_at IS NULL;
    CREATE INDEX ON mindmaps USING gin (file_ids);

    CREATE FUNCTION withhold_quotes() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    BEGIN
      UPDATE tool_calls SET source_deleted_at = clock_timestamp() WHERE id IN (
        SELECT id FROM tool_calls WHERE id IN (
          SELECT call.id FROM deleted JOIN tool_calls call ON call.file_ids @> ARRAY[deleted.file_id]
          WHERE call.file_ids IS NOT NULL AND call.source_deleted_at IS NULL
            AND (deleted.shared OR call.conversation_id = deleted.library_id)
        ) AND source_deleted_at IS NULL ORDER BY id FOR NO KEY UPDATE
      );
      RETURN NULL;
    END $$;

    DROP FUNCTION discard_mindmap CASCADE;
    CREATE FUNCTION prune_mindmaps() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
    DECLARE
      map mindmaps;
      gone uuid[];
    BEGIN
      -- The map of a library that is itself being deleted goes with it.
      FOR map IN SELECT mindmaps.* FROM mindmaps JOIN libraries ON id = library_id
        WHERE library_id IN (SELECT quoting.library_id FROM deleted JOIN mindmaps quoting ON quoting.file_ids @> ARRAY[deleted.file_id])
        ORDER BY library_id FOR UPDATE OF mindmaps
      LOOP
        gone := ARRAY(
          SELECT file_id FROM deleted WHERE file_id IN (SELECT unnest(map.file_ids)) AND (library_id = map.library_id
            OR shared AND NOT EXISTS (SELECT FROM documents WHERE file_id = deleted.file_id AND library_id = map.library_id))
        );
        CONTINUE WHEN gone = '{}';

        -- A map of one document goes whole. So does one of 0.1.0, in which documents may be mixed.
        IF map.content IS NOT DISTINCT FROM mindmap_of(map.branches) THEN
          SELECT array_agg(file_id ORDER BY place), array_agg(name ORDER BY place), jsonb_agg(branch ORDER BY place)
          INTO map.file_ids, map.document_names, map.branches
          FROM ROWS FROM (unnest(map.file_ids), unnest(map.document_names), jsonb_array_elements(map.branches))
            WITH ORDINALITY listed (file_id, name, branch, place)
          WHERE file_id NOT IN (SELECT unnest(gone));
        ELSE
          map.file_ids := NULL;
        END IF;
        IF map.file_ids IS NULL THEN
          DELETE FROM mindmaps WHERE library_id = map.library_id;
          CONTINUE;
        END IF;

        map.content := mindmap_of(map.branches);
        IF jsonb_array_length(map.branches) = 1 THEN
          -- The last branch becomes the root, and each of its topics moves up a level.
          map.content := substr(map.branches->0->>'markdown', 3);
          map.content := regexp_replace(regexp_replace(map.content, '^- ', E'\n## ', 'gn'), '^  ', '', 'gn');
          map.branches := '[]';
        END IF;
        UPDATE mindmaps SET content = map.content, branches = map.branches, file_ids = map.file_ids,
          document_names = map.document_names, updated_at = now()
        WHERE library_id = map.library_id;
      END LOOP;
      RETURN NULL;
    END $$;

    REVOKE ALL ON FUNCTION withhold_quotes, prune_mindmaps FROM PUBLIC;
    CREATE TRIGGER withhold_quotes AFTER DELETE ON documents REFERENCING OLD TABLE AS deleted
      FOR EACH STATEMENT EXECUTE FUNCTION withhold_quotes();
    CREATE TRIGGER prune_mindmaps AFTER DELETE ON documents REFERENCING OLD TABLE AS deleted
      FOR EACH STATEMENT EXECUTE FUNCTION prune_mindmaps();
  `);
}
