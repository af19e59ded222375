-- A backend is named by its address, with no password. Its position in the log is in `positions`.
CREATE TABLE backends (
    name TEXT PRIMARY KEY,
    chosen INTEGER NOT NULL,
    reached INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- What each backend has of each message and note, or has yet to be told. It holds no text.
CREATE TABLE deliveries (
    number INTEGER PRIMARY KEY,
    backend TEXT NOT NULL,
    subject TEXT NOT NULL,
    kind TEXT NOT NULL,
    project TEXT,
    session TEXT,
    -- The change that last queued it.
    sequence INTEGER NOT NULL,
    -- queued, sent, aside or dismissed
    state TEXT NOT NULL,
    -- The backend has confirmed some version of it.
    held INTEGER NOT NULL DEFAULT 0,
    -- It was sent, and no answer has said whether it arrived.
    in_flight INTEGER NOT NULL DEFAULT 0,
    reason TEXT,
    UNIQUE (backend, subject)
);
CREATE INDEX deliveries_open ON deliveries (backend, state, kind) WHERE state != 'sent';
CREATE INDEX deliveries_by_session ON deliveries (backend, session, state, kind);
