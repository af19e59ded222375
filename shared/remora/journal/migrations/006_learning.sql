-- What a model distilled. Of the states, `candidate` awaits consolidation and `considered` has had it,
-- `pending` awaits review, and `removed` and `rejected` are the user's refusals.
CREATE TABLE learned (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    project TEXT,
    session TEXT,
    at INTEGER NOT NULL,
    essential INTEGER NOT NULL,
    by_user INTEGER NOT NULL,
    replaced_by TEXT,
    topic TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX learned_by_session ON learned (session, kind);
CREATE INDEX learned_by_state ON learned (state, kind);
CREATE INDEX learned_by_replacement ON learned (replaced_by) WHERE replaced_by IS NOT NULL;

-- The messages that an item cites, and (not `cited`) the messages, notes and items that it took words from.
-- No foreign key: the rows outlive a pruned message, and serve the backups too.
CREATE TABLE learned_evidence (
    item TEXT NOT NULL,
    message TEXT NOT NULL,
    session TEXT,
    at INTEGER NOT NULL,
    cited INTEGER NOT NULL,
    PRIMARY KEY (item, message)
) WITHOUT ROWID;
CREATE INDEX learned_evidence_by_message ON learned_evidence (message);
CREATE INDEX learned_evidence_by_session ON learned_evidence (session);

-- Items whose text has yet to be removed from the journal, the workspace and its history.
CREATE TABLE learned_retracted (id TEXT PRIMARY KEY) WITHOUT ROWID;

-- A replacement counts once it has passed review.
CREATE VIEW learned_live AS
SELECT * FROM learned WHERE state = 'active' AND id NOT IN learned_retracted AND NOT EXISTS (
    SELECT 1 FROM learned AS newer WHERE newer.id = learned.replaced_by AND newer.state != 'pending'
);

-- The checkpoint: a message is `waiting` for a threshold, `due`, or `observed`.
CREATE TABLE learning_messages (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    session TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    state TEXT NOT NULL
);
CREATE INDEX learning_messages_by_state ON learning_messages (state, session);

-- What was recalled into a session, which its replies may only be repeating.
CREATE TABLE learning_recalled (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id TEXT NOT NULL,
    PRIMARY KEY (session, id)
) WITHOUT ROWID;

-- A session's latest round of reflection, over its observations numbered up to `last`.
CREATE TABLE learning_reflections (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    position INTEGER NOT NULL,
    last INTEGER NOT NULL,
    tries INTEGER NOT NULL,
    tokens_before INTEGER NOT NULL,
    tokens_after INTEGER
) WITHOUT ROWID;

-- A call is recorded before it is made, at the most that it can cost.
CREATE TABLE learning_calls (at INTEGER NOT NULL, purpose TEXT NOT NULL, tokens INTEGER NOT NULL);
CREATE INDEX learning_calls_by_time ON learning_calls (at);

CREATE TABLE learning_delays (subject TEXT PRIMARY KEY, failures INTEGER NOT NULL, until INTEGER NOT NULL) WITHOUT ROWID;

-- The scope is a session's or a project's id.
CREATE TABLE learning_pauses (scope TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER);
CREATE INDEX learning_pauses_by_scope ON learning_pauses (scope);

CREATE TABLE learning_backups (slot INTEGER NOT NULL, at INTEGER NOT NULL);
CREATE TABLE learning_backup_messages AS SELECT 0 AS slot, * FROM learning_messages WHERE 0;
CREATE TABLE learning_backup_items AS SELECT 0 AS slot, * FROM learned WHERE 0;
CREATE INDEX learning_backup_items_by_id ON learning_backup_items (id);
CREATE INDEX learning_backup_items_by_session ON learning_backup_items (session);
CREATE INDEX learning_backup_items_by_replacement ON learning_backup_items (replaced_by);

-- An erasure takes what rests on it, the recap of its session, and the candidates that an erased item was made of.
CREATE TRIGGER learned_follows_erasure AFTER INSERT ON changes WHEN new.kind = 'erasure' BEGIN
    INSERT OR IGNORE INTO learned_retracted
    SELECT item FROM learned_evidence WHERE message = new.subject OR session = new.subject
    UNION SELECT id FROM learned WHERE id = new.subject OR (session = new.session AND kind = 'recap')
        OR (replaced_by = new.subject AND state = 'considered')
    UNION SELECT id FROM learning_backup_items WHERE id = new.subject OR (session = new.session AND kind = 'recap')
        OR (replaced_by = new.subject AND state = 'considered');
END;

CREATE TRIGGER learned_follows_merge AFTER INSERT ON project_aliases WHEN new.alias LIKE 'id:%' BEGIN
    UPDATE learned SET project = new.project WHERE project = substr(new.alias, 4);
    UPDATE learning_backup_items SET project = new.project WHERE project = substr(new.alias, 4);
    UPDATE learning_pauses SET scope = new.project WHERE scope = substr(new.alias, 4);
END;

-- The version tells whether the workspace is behind.
CREATE TABLE learning_workspace (version INTEGER NOT NULL, published TEXT NOT NULL);
INSERT INTO learning_workspace VALUES (0, '');
CREATE TRIGGER learned_added AFTER INSERT ON learned WHEN new.kind != 'observation' AND new.state = 'active' BEGIN
    UPDATE learning_workspace SET version = version + 1;
END;
CREATE TRIGGER learned_changed AFTER UPDATE ON learned WHEN new.kind != 'observation' BEGIN
    UPDATE learning_workspace SET version = version + 1;
END;
CREATE TRIGGER learned_deleted AFTER DELETE ON learned WHEN old.kind != 'observation' BEGIN
    UPDATE learning_workspace SET version = version + 1;
END;
