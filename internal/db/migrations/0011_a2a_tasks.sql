-- +goose Up
CREATE TABLE a2a_tasks (
    id         TEXT PRIMARY KEY,
    agent      TEXT NOT NULL,
    caller     TEXT NOT NULL,
    role       TEXT NOT NULL,
    context_id TEXT NOT NULL,
    state      TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    -- Counts the changes, so that of two writers only one succeeds.
    version    INTEGER NOT NULL,
    -- While a server is at work on the task, it keeps this in the future.
    held_until BIGINT NOT NULL,
    run_id     TEXT NOT NULL,
    -- The item of the inbox that a person must decide first, or empty.
    waits_on   TEXT NOT NULL,
    -- Packed JSON: the task without its artifacts; those; and what it calls, until that has ended.
    task       BYTEA NOT NULL,
    artifacts  BYTEA NOT NULL,
    work       BYTEA NOT NULL
);
CREATE INDEX a2a_tasks_by_caller ON a2a_tasks (caller, updated_at);
CREATE INDEX a2a_tasks_by_context ON a2a_tasks (context_id, updated_at);
CREATE INDEX a2a_tasks_by_state ON a2a_tasks (state, held_until);
