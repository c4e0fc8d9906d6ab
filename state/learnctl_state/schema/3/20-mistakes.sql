-- One row for each failed call that may be a mistake.
CREATE TABLE failures (
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  uuid TEXT NOT NULL,
  key TEXT NOT NULL,           -- equal for the same error
  at REAL NOT NULL,
  machine INTEGER NOT NULL,    -- it holds in every project
  followed_in TEXT,            -- the subagent, or '', whose next calls are still looked at
  failure TEXT NOT NULL,       -- JSON
  PRIMARY KEY (uuid, key)
);
CREATE INDEX failures_by_key ON failures (project, key, at);
CREATE INDEX failures_by_time ON failures (project, at, key, session);
CREATE INDEX machine_failures_by_key ON failures (key, at) WHERE machine;
CREATE INDEX machine_failures_by_time ON failures (at, project, key, session) WHERE machine;
CREATE INDEX failures_followed ON failures (session, followed_in) WHERE followed_in IS NOT NULL;

-- What a model made of the failures with one key.
CREATE TABLE diagnoses (
  project TEXT NOT NULL,
  key TEXT NOT NULL,
  session TEXT NOT NULL,       -- of the last example that it was shown
  at REAL NOT NULL,
  sessions INTEGER NOT NULL,   -- how many had met the failure by then
  sentence TEXT NOT NULL,
  doubt TEXT NOT NULL,
  dismissed INTEGER NOT NULL,
  PRIMARY KEY (project, key)
);

-- Passes must no longer be shown the way round a refusal.
DELETE FROM signals WHERE kind = 'fix' AND key IN (
  SELECT key FROM stumbles WHERE json_extract(stumble, '$.error') LIKE '%hook%'
    OR json_extract(stumble, '$.error') LIKE '%policy%'
);

-- `mistakes/upgrade.py` makes failures of these rows, and drops the table.
ALTER TABLE stumbles RENAME TO former_stumbles;
DROP TABLE pursuits;

-- Every transcript is read once more, for the failures that format 2 did not look for.
UPDATE transcripts SET offset = 0, size = 0, mtime = 0, skipping = 0,
  carry = CAST('{}' AS BLOB), broken = 0, unknown = 0, oversized = 0;
