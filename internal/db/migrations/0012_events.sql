-- +goose Up
-- event is the whole as JSON. The columns before it repeat parts of it, to
-- filter by. Times are milliseconds since 1970, UTC.
CREATE TABLE events (
    seq       BIGINT PRIMARY KEY,
    key       TEXT NOT NULL UNIQUE,
    type      TEXT NOT NULL,
    subject   TEXT NOT NULL, -- in lower case
    source    TEXT NOT NULL,
    story     TEXT NOT NULL,
    severity  INTEGER NOT NULL,
    relevant  BOOLEAN NOT NULL,
    logged_at BIGINT NOT NULL,
    event     TEXT NOT NULL
);
CREATE INDEX events_by_subject ON events (subject, seq);
CREATE INDEX events_by_story ON events (story, seq) WHERE story <> '';
CREATE INDEX events_of_relevance ON events (seq) WHERE relevant;

-- The end of the log, in one row. Writers take turns by updating it, so events
-- become visible in the order of their numbers.
CREATE TABLE event_head (
    seq    BIGINT NOT NULL,
    -- The last event that retention has removed.
    pruned BIGINT NOT NULL
);
INSERT INTO event_head VALUES (0, 0);

-- How far each consumer has come.
CREATE TABLE event_cursors (
    name TEXT PRIMARY KEY,
    seq  BIGINT NOT NULL
);

-- What each detector saw last. It is committed with the events that lead up to it.
CREATE TABLE event_marks (
    name   TEXT PRIMARY KEY,
    stamp  TEXT NOT NULL,   -- changes with what the detector reads
    turn   BIGINT NOT NULL, -- counts the stamps
    memory BYTEA NOT NULL   -- zstd-compressed JSON
);

-- The reports that have been noticed, and what finds their reposts.
CREATE TABLE event_stories (
    report_id TEXT PRIMARY KEY REFERENCES reports (id) ON DELETE CASCADE,
    dated_at  BIGINT NOT NULL,
    telling   TEXT NOT NULL
);
CREATE INDEX event_stories_by_date ON event_stories (dated_at);

-- How each feed, publisher and sensor has been doing. A time is 0 for never.
CREATE TABLE event_sources (
    name          TEXT PRIMARY KEY,
    events        BIGINT NOT NULL DEFAULT 0,
    last_event_at BIGINT NOT NULL DEFAULT 0,
    -- The syncs in a row that have failed, since when, and why the last did.
    failures      INTEGER NOT NULL DEFAULT 0,
    failing_since BIGINT NOT NULL DEFAULT 0,
    problem       TEXT NOT NULL DEFAULT ''
);

CREATE TABLE watchlist (
    kind     TEXT NOT NULL,
    key      TEXT NOT NULL, -- what the spellings of the name share
    name     TEXT NOT NULL,
    PRIMARY KEY (kind, key)
);
