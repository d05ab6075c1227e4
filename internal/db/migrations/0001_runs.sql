-- +goose Up
-- Times are milliseconds since 1970, UTC. BYTEA columns hold zstd-compressed JSON.
CREATE TABLE runs (
    id          TEXT PRIMARY KEY,
    kind        TEXT NOT NULL,
    question    TEXT NOT NULL,
    template    TEXT NOT NULL,
    decision    TEXT NOT NULL,
    answer      TEXT NOT NULL,
    grounding   TEXT NOT NULL,
    started_at  BIGINT NOT NULL,
    took_micros BIGINT NOT NULL
);

CREATE INDEX runs_by_time ON runs (started_at);

CREATE TABLE run_steps (
    run_id      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    position    INTEGER NOT NULL,
    name        TEXT NOT NULL,
    detail      TEXT NOT NULL,
    took_micros BIGINT NOT NULL,
    PRIMARY KEY (run_id, position)
);

CREATE TABLE run_evidence (
    run_id   TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    id       TEXT NOT NULL,
    tool     TEXT NOT NULL,
    input    TEXT NOT NULL,
    sources  TEXT NOT NULL,
    error    TEXT NOT NULL,
    result   BYTEA NOT NULL,
    PRIMARY KEY (run_id, position)
);
