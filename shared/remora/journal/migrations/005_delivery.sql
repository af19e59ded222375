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
    -- The backend has some version of it, or may have one that is out of date.
    held INTEGER NOT NULL DEFAULT 0,
    -- It was sent, and no answer has said whether it arrived.
    in_flight INTEGER NOT NULL DEFAULT 0,
    -- Why it is aside, or why it keeps failing while queued.
    reason TEXT,
    UNIQUE (backend, subject)
);
CREATE INDEX deliveries_open ON deliveries (backend, state, kind) WHERE state != 'sent';
CREATE INDEX deliveries_by_session ON deliveries (backend, session, state, kind);

-- OpenViking extracts memories from a session when it is committed.
CREATE TABLE openviking_sessions (
    backend TEXT NOT NULL,
    session TEXT NOT NULL,
    -- By the server's count; 0 if all is committed.
    uncommitted_tokens INTEGER NOT NULL DEFAULT 0,
    -- The time of the harness's last signal that a commit has answered.
    signal_at INTEGER NOT NULL DEFAULT 0,
    committed_at INTEGER NOT NULL DEFAULT 0,
    -- A commit is owed whatever the signals say: one was asked for and not confirmed, or undone.
    owed INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (backend, session)
) WITHOUT ROWID;
CREATE INDEX openviking_uncommitted ON openviking_sessions (backend) WHERE uncommitted_tokens;

CREATE TABLE openviking_commits (
    task TEXT PRIMARY KEY,
    backend TEXT NOT NULL,
    session TEXT NOT NULL,
    at INTEGER NOT NULL,
    -- running, done, failed or retry
    state TEXT NOT NULL,
    reason TEXT
) WITHOUT ROWID;
CREATE INDEX openviking_commits_by_state ON openviking_commits (backend, state);

-- What an old request may still be carrying, and could store beside its repeat or after its erasure.
CREATE TABLE openviking_doubts (
    backend TEXT NOT NULL,
    -- A session and a message's id, or '' and the address of a note's file.
    session TEXT NOT NULL,
    item TEXT NOT NULL,
    since INTEGER NOT NULL,
    check_at INTEGER NOT NULL,
    PRIMARY KEY (backend, session, item)
) WITHOUT ROWID;

-- Edits that the server has on record, whose earlier text holds words that were taken back. It is never restored.
CREATE TABLE openviking_tainted (
    backend TEXT NOT NULL,
    -- The address of the commit's archive, and the edit's place among that commit's.
    archive TEXT NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (backend, archive, position)
) WITHOUT ROWID;

-- Where each note was written, since that changes with its scope.
CREATE TABLE openviking_notes (
    backend TEXT NOT NULL,
    note TEXT NOT NULL,
    uri TEXT NOT NULL,
    PRIMARY KEY (backend, note)
) WITHOUT ROWID;
