-- Nothing here holds text.

-- How often a message was withdrawn or restored, a session retitled or a learned item changed: the higher count wins.
CREATE TABLE revisions (
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (kind, id)
) WITHOUT ROWID;
CREATE TRIGGER revision_of_message AFTER UPDATE OF withdrawn ON messages WHEN old.withdrawn != new.withdrawn BEGIN
    INSERT INTO revisions VALUES ('message', new.id, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER revision_of_session AFTER UPDATE OF title ON sessions WHEN old.title IS NOT new.title BEGIN
    INSERT INTO revisions VALUES ('session', new.id, 1) ON CONFLICT DO UPDATE SET count = count + 1;
    INSERT INTO sync_touched VALUES ('session', new.id);
END;
CREATE TRIGGER revision_of_item AFTER UPDATE ON learned
WHEN (old.state, old.at, old.essential, old.by_user, old.replaced_by, old.topic, old.text)
    IS NOT (new.state, new.at, new.essential, new.by_user, new.replaced_by, new.topic, new.text) BEGIN
    INSERT INTO revisions VALUES ('learned', new.id, 1) ON CONFLICT DO UPDATE SET count = count + 1;
    INSERT INTO sync_touched VALUES ('learned', new.id);
END;

-- Outlasts the session's blackout, which is lifted when its name is used again.
CREATE TABLE forgotten_sessions (id TEXT PRIMARY KEY, until INTEGER NOT NULL) WITHOUT ROWID;
CREATE TRIGGER session_forgotten AFTER INSERT ON blackouts
WHEN new.reason = 'forgotten' AND new.since = 0 AND new.scope NOT IN (SELECT id FROM projects) BEGIN
    INSERT INTO forgotten_sessions VALUES (new.scope, new.until) ON CONFLICT DO UPDATE SET until = max(until, new.until);
    INSERT INTO sync_touched VALUES ('forgotten-session', new.scope);
END;

CREATE VIEW forgotten_spans AS
SELECT scope || ':' || since || ':' || until AS id, scope AS project, since, until FROM blackouts
WHERE reason = 'forgotten' AND scope IN (SELECT id FROM projects);
CREATE TRIGGER span_forgotten AFTER INSERT ON blackouts WHEN new.reason = 'forgotten' BEGIN
    INSERT INTO sync_touched SELECT 'forgotten-span', id FROM forgotten_spans WHERE project = new.scope;
END;

-- A shared folder is known by the directory that this home has in it, wherever it is mounted.
CREATE TABLE sync_folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,
    directory TEXT NOT NULL
);

-- Whether each project was shared at the last run.
CREATE TABLE sync_projects (
    folder INTEGER NOT NULL REFERENCES sync_folders ON DELETE CASCADE,
    project TEXT NOT NULL,
    shared INTEGER NOT NULL,
    PRIMARY KEY (folder, project)
) WITHOUT ROWID;

-- What the folder holds. `ours` is also set for the files of the home that this one was copied from.
CREATE TABLE sync_files (
    id INTEGER PRIMARY KEY,
    folder INTEGER NOT NULL REFERENCES sync_folders ON DELETE CASCADE,
    directory TEXT NOT NULL,
    name TEXT NOT NULL,
    size INTEGER NOT NULL,
    ours INTEGER NOT NULL,
    UNIQUE (folder, directory, name)
);
CREATE TABLE sync_records (
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    file INTEGER NOT NULL REFERENCES sync_files ON DELETE CASCADE,
    digest BLOB NOT NULL,
    PRIMARY KEY (kind, id, file)
) WITHOUT ROWID;
CREATE INDEX sync_records_by_file ON sync_records (file);

-- Files to read again once a project is let in; with no project, at every run.
CREATE TABLE sync_deferred (file INTEGER NOT NULL REFERENCES sync_files ON DELETE CASCADE, project TEXT);
CREATE INDEX sync_deferred_by_file ON sync_deferred (file);

-- What may differ from the folder. `touches` shows a change that came while it was being sent.
CREATE TABLE sync_pending (
    folder INTEGER NOT NULL REFERENCES sync_folders ON DELETE CASCADE,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    touches INTEGER NOT NULL DEFAULT 0,
    UNIQUE (folder, kind, id)
);
CREATE INDEX sync_pending_in_order ON sync_pending (folder);

-- Messages and notes are queued from the change log, and the rest by inserting here.
CREATE VIEW sync_touched (kind, id) AS SELECT kind, id FROM sync_pending;
CREATE TRIGGER sync_touch INSTEAD OF INSERT ON sync_touched BEGIN
    INSERT INTO sync_pending (folder, kind, id) SELECT id, new.kind, new.id FROM sync_folders WHERE true
    ON CONFLICT DO UPDATE SET touches = touches + 1;
END;
CREATE TRIGGER sync_new_session AFTER INSERT ON sessions BEGIN
    INSERT INTO sync_touched VALUES ('session', new.id);
END;
CREATE TRIGGER sync_new_action AFTER INSERT ON actions WHEN EXISTS (SELECT 1 FROM sync_folders) BEGIN
    INSERT INTO sync_touched SELECT 'message', id FROM messages WHERE number = new.message;
END;
CREATE TRIGGER sync_failed_action AFTER UPDATE OF failed ON actions WHEN old.failed != new.failed BEGIN
    INSERT INTO sync_touched SELECT 'message', id FROM messages WHERE number = new.message;
END;
CREATE TRIGGER sync_erased_action AFTER DELETE ON actions BEGIN
    INSERT INTO sync_touched SELECT 'message', id FROM messages WHERE number = old.message;
END;
CREATE TRIGGER sync_settled_message AFTER UPDATE OF provisional ON messages WHEN old.provisional != new.provisional BEGIN
    INSERT INTO sync_touched VALUES ('message', new.id);
END;
CREATE TRIGGER sync_deleted_message AFTER DELETE ON messages BEGIN
    INSERT INTO sync_touched VALUES ('message', old.id);
END;
CREATE TRIGGER sync_deleted_session AFTER DELETE ON sessions BEGIN
    INSERT INTO sync_touched VALUES ('session', old.id);
END;
CREATE TRIGGER sync_deleted_note AFTER DELETE ON notes BEGIN
    INSERT INTO sync_touched VALUES ('note', old.id);
END;
CREATE TRIGGER sync_merged_note AFTER UPDATE OF ancestors ON notes WHEN old.ancestors != new.ancestors BEGIN
    INSERT INTO sync_touched VALUES ('note', new.id);
END;
CREATE TRIGGER sync_new_tombstone AFTER INSERT ON tombstones WHEN new.reason = 'forgotten' BEGIN
    INSERT INTO sync_touched VALUES ('tombstone', new.id);
END;
CREATE TRIGGER sync_new_alias AFTER INSERT ON project_aliases BEGIN
    INSERT INTO sync_touched VALUES ('project', new.project);
END;
CREATE TRIGGER sync_new_item AFTER INSERT ON learned BEGIN
    INSERT INTO sync_touched VALUES ('learned', new.id);
END;
CREATE TRIGGER sync_new_evidence AFTER INSERT ON learned_evidence BEGIN
    INSERT INTO sync_touched VALUES ('learned', new.item);
END;
CREATE TRIGGER sync_retracted_item AFTER INSERT ON learned_retracted BEGIN
    INSERT INTO sync_touched VALUES ('learned', new.id);
END;
CREATE TRIGGER sync_deleted_item AFTER DELETE ON learned BEGIN
    INSERT INTO sync_touched VALUES ('learned', old.id);
END;
