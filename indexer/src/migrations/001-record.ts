/** What sources said and what operators decided. Times are milliseconds since 1970. docs/database.md has the rest. */
export const RECORD_TABLES: string = `
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO meta VALUES ('log', lower(hex(randomblob(6))));

CREATE TABLE tallies (name TEXT PRIMARY KEY, count INTEGER NOT NULL, last_at INTEGER NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE sources (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  added_by TEXT NOT NULL,
  outcome TEXT NOT NULL,
  blocked INTEGER NOT NULL DEFAULT 0,
  entries INTEGER NOT NULL DEFAULT 0,
  checked_at INTEGER,
  next_at INTEGER,
  interval_ms INTEGER NOT NULL DEFAULT 0,
  failures INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX sources_due ON sources (added_by, outcome, next_at) WHERE blocked = 0;
CREATE INDEX sources_by_outcome ON sources (outcome, name);
CREATE INDEX sources_blocked ON sources (outcome) WHERE blocked = 1;

CREATE TABLE reports (source_id INTEGER PRIMARY KEY, history TEXT NOT NULL, report TEXT NOT NULL) STRICT;

CREATE TABLE documents (
  source_id INTEGER NOT NULL,
  url_hash TEXT NOT NULL,
  body_hash TEXT NOT NULL,
  about TEXT NOT NULL,
  body BLOB,
  PRIMARY KEY (source_id, url_hash)
) STRICT;

CREATE TABLE entries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  source_id INTEGER NOT NULL,
  identifier TEXT NOT NULL,
  version TEXT NOT NULL,
  served INTEGER NOT NULL,
  latest INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  hash TEXT NOT NULL DEFAULT '',
  body TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX entries_by_identifier ON entries (identifier, version, source_id);
CREATE INDEX entries_by_source ON entries (source_id);

CREATE TABLE endpoints (
  source_id INTEGER NOT NULL,
  url_hash TEXT NOT NULL,
  health TEXT,
  probed_at INTEGER,
  endpoint TEXT NOT NULL,
  PRIMARY KEY (source_id, url_hash)
) STRICT;
CREATE INDEX endpoints_due ON endpoints (probed_at) WHERE probed_at IS NOT NULL;

CREATE TABLE changes (
  position INTEGER PRIMARY KEY,
  identifier TEXT NOT NULL UNIQUE,
  op TEXT NOT NULL,
  time INTEGER NOT NULL
) STRICT;
CREATE INDEX changes_deleted ON changes (time) WHERE op = 'delete';

CREATE TABLE leases (
  identifier TEXT PRIMARY KEY,
  ttl_seconds INTEGER NOT NULL,
  expires_at INTEGER NOT NULL,
  health_url TEXT,
  failures INTEGER NOT NULL
) STRICT;
CREATE INDEX leases_by_expiry ON leases (expires_at);

CREATE TABLE tokens (
  id TEXT PRIMARY KEY,
  hash TEXT NOT NULL UNIQUE,
  scope TEXT NOT NULL,
  label TEXT,
  created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE blocks (target TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE pauses (host TEXT PRIMARY KEY, ends_at INTEGER NOT NULL) STRICT, WITHOUT ROWID;
`;
