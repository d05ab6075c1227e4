-- +goose Up
-- What research accepted or escalated. item is the whole as JSON; the columns
-- before it repeat parts of it. Times are milliseconds since 1970, UTC.
CREATE TABLE inbox (
    number     BIGINT PRIMARY KEY, -- the id is "i-" and this
    topic      TEXT NOT NULL,
    turn       INTEGER NOT NULL, -- counts the topic's items from 1
    type       TEXT NOT NULL,
    status     TEXT NOT NULL,
    priority   INTEGER NOT NULL,
    assignee   TEXT NOT NULL,
    changed_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    due_at     BIGINT NOT NULL,  -- when time alone next changes it, or 0
    item       TEXT NOT NULL,
    UNIQUE (topic, turn)
);
CREATE INDEX inbox_by_status ON inbox (status, changed_at);
CREATE INDEX inbox_by_due ON inbox (due_at) WHERE due_at > 0;

-- What came of each event that was researched.
CREATE TABLE research (
    event   BIGINT PRIMARY KEY REFERENCES events (seq) ON DELETE CASCADE,
    story   TEXT NOT NULL,
    outcome TEXT NOT NULL
);
CREATE INDEX research_by_story ON research (story, event) WHERE story <> '';
