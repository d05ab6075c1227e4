-- +goose Up
-- key is the name in lower case, and digest the token's SHA-256. Times are
-- milliseconds since 1970, UTC; a token that never expires has 0.
CREATE TABLE tokens (
    key        TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    digest     TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
