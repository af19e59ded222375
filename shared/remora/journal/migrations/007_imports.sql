-- Whether a message came in bulk, rather than as it was said.
ALTER TABLE messages ADD COLUMN imported INTEGER NOT NULL DEFAULT 0;

-- How far `remora import` has read each session. Apart from `cursors`, so that it never races with capture.
CREATE TABLE imports (
    session TEXT NOT NULL,
    path TEXT NOT NULL,
    since INTEGER NOT NULL,  -- earlier messages were passed over
    signature TEXT,          -- of the source, once it has been read to its end
    state TEXT NOT NULL,
    PRIMARY KEY (session, path)
) WITHOUT ROWID;
