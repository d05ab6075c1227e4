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
