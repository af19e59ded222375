-- What delivery to PostgreSQL or SurrealDB needs besides the queue. It holds no text.

-- `instance` tells a database from an earlier one at the same address, and `space` likewise its vectors.
CREATE TABLE databases (
    backend TEXT PRIMARY KEY,
    instance TEXT NOT NULL,
    space TEXT NOT NULL DEFAULT '',
    last_erasure INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- Delivered messages and notes whose vectors have yet to follow.
CREATE TABLE owed_vectors (
    number INTEGER PRIMARY KEY,
    backend TEXT NOT NULL REFERENCES databases ON DELETE CASCADE,
    subject TEXT NOT NULL,
    UNIQUE (backend, subject)
);
CREATE INDEX owed_vectors_in_order ON owed_vectors (backend);

-- Summaries and learned items that have changed. A further change gives the row a new number.
CREATE TABLE owed_derived (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    backend TEXT NOT NULL REFERENCES databases ON DELETE CASCADE,
    subject TEXT NOT NULL,
    UNIQUE (backend, subject)
);

CREATE TABLE sent_derived (
    backend TEXT NOT NULL REFERENCES databases ON DELETE CASCADE,
    subject TEXT NOT NULL,
    PRIMARY KEY (backend, subject)
) WITHOUT ROWID;

CREATE VIEW derived_changed (subject) AS SELECT NULL;
CREATE TRIGGER owe_derived INSTEAD OF INSERT ON derived_changed BEGIN
    DELETE FROM owed_derived WHERE backend IN (SELECT backend FROM databases) AND subject = new.subject;
    INSERT INTO owed_derived (backend, subject) SELECT backend, new.subject FROM databases;
END;

CREATE TRIGGER owe_new_summary AFTER INSERT ON summaries BEGIN
    INSERT INTO derived_changed VALUES (new.id);
END;
CREATE TRIGGER owe_changed_summary AFTER UPDATE OF text ON summaries BEGIN
    INSERT INTO derived_changed VALUES (new.id);
END;
CREATE TRIGGER owe_deleted_summary AFTER DELETE ON summaries BEGIN
    INSERT INTO derived_changed VALUES (old.id);
END;

CREATE TRIGGER owe_new_item AFTER INSERT ON learned BEGIN
    INSERT INTO derived_changed VALUES (new.id);
END;
CREATE TRIGGER owe_changed_item AFTER UPDATE ON learned BEGIN
    INSERT INTO derived_changed VALUES (new.id);
END;
CREATE TRIGGER owe_new_evidence AFTER INSERT ON learned_evidence BEGIN
    INSERT INTO derived_changed VALUES (new.item);
END;
CREATE TRIGGER owe_deleted_item AFTER DELETE ON learned BEGIN
    INSERT INTO derived_changed VALUES (old.id);
END;
