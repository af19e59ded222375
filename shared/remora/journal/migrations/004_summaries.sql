-- A node covers the messages of its session after (after_at, after_number), up to (last_at, last_number).
-- A null text is out of date: a message below it changed.
CREATE TABLE summaries (
    id TEXT NOT NULL PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    level INTEGER NOT NULL,
    parent TEXT REFERENCES summaries ON DELETE SET NULL,
    after_at INTEGER NOT NULL,
    after_number INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    last_number INTEGER NOT NULL,
    first_at INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    source_tokens INTEGER NOT NULL,
    source_hash TEXT,
    by_model INTEGER NOT NULL DEFAULT 0,
    text TEXT
);
CREATE INDEX summaries_in_order ON summaries (session, last_at, last_number, level);
CREATE INDEX summaries_by_parent ON summaries (parent, session);
CREATE INDEX summaries_outdated ON summaries (session, level) WHERE text IS NULL;

CREATE TABLE summaries_due (session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE) WITHOUT ROWID;
INSERT INTO summaries_due SELECT id FROM sessions;

-- A row put into this view says that a message came, changed or went. The text above it goes in the
-- same transaction, so no summary outlives what it quotes.
CREATE VIEW message_changed (session, at, number) AS SELECT NULL, NULL, NULL;
CREATE TRIGGER queue_summaries INSTEAD OF INSERT ON message_changed BEGIN
    INSERT INTO summaries_due SELECT id FROM sessions
    WHERE id = new.session AND NOT EXISTS (SELECT 1 FROM summaries_due WHERE session = new.session);
END;
CREATE TRIGGER outdate_summaries INSTEAD OF INSERT ON message_changed
WHEN EXISTS (SELECT 1 FROM summaries WHERE session = new.session AND last_at >= new.at) BEGIN
    UPDATE summaries SET text = NULL, source_hash = NULL, by_model = 0 WHERE id IN (
        WITH RECURSIVE above (id) AS (
            SELECT (
                SELECT id FROM summaries WHERE session = new.session AND (last_at, last_number) >= (new.at, new.number)
                ORDER BY last_at, last_number, level LIMIT 1
            )
            UNION ALL SELECT parent FROM summaries JOIN above USING (id)
        )
        SELECT id FROM above
    );
END;

-- The condition only keeps bulk imports fast.
CREATE TRIGGER summaries_after_insert AFTER INSERT ON messages
WHEN NOT EXISTS (SELECT 1 FROM summaries_due WHERE session = new.session)
OR EXISTS (SELECT 1 FROM summaries WHERE session = new.session AND last_at >= new.created_at) BEGIN
    INSERT INTO message_changed VALUES (new.session, new.created_at, new.number);
END;
CREATE TRIGGER summaries_after_delete AFTER DELETE ON messages BEGIN
    INSERT INTO message_changed VALUES (old.session, old.created_at, old.number);
END;
CREATE TRIGGER summaries_after_update AFTER UPDATE OF session, created_at, withdrawn, content ON messages
WHEN (old.session, old.created_at, old.withdrawn, old.content) != (new.session, new.created_at, new.withdrawn, new.content)
BEGIN
    INSERT INTO message_changed VALUES (old.session, old.created_at, old.number), (new.session, new.created_at, new.number);
END;
