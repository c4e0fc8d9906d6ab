-- One row for each failed call that may be a mistake, with what got past it.
CREATE TABLE stumbles (
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  uuid TEXT NOT NULL,
  key TEXT NOT NULL,
  at REAL NOT NULL,
  machine INTEGER NOT NULL,    -- it holds in every project
  stumble TEXT NOT NULL,       -- JSON
  PRIMARY KEY (uuid, key)
);
CREATE INDEX stumbles_by_project ON stumbles (project);
CREATE INDEX stumbles_of_the_machine ON stumbles (project) WHERE machine;

-- The failures whose remedy an agent may yet find.
CREATE TABLE pursuits (
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  agent TEXT NOT NULL,         -- a subagent, or ''
  at REAL NOT NULL,
  failures BLOB NOT NULL,      -- JSON
  PRIMARY KEY (project, session, agent)
);

-- Format 1 kept fixes among the signals. `mistakes/upgrade.py` makes stumbles of these rows.
CREATE TABLE former_fixes AS
SELECT project, session, uuid, at, key, summary, commands, (
  SELECT uuid FROM signals AS failure
  WHERE failure.project = fix.project AND failure.kind = 'failure' AND failure.session = fix.session
    AND failure.key = substr(fix.key, 1, 24) AND failure.step < fix.step
  ORDER BY failure.step DESC LIMIT 1
) AS failure
FROM signals AS fix WHERE kind = 'fix';

DROP TRIGGER signals_go_with_steps;
DELETE FROM signals WHERE kind = 'failure' OR step NOT IN (SELECT id FROM steps);
ALTER TABLE signals DROP COLUMN commands;
CREATE TRIGGER signals_go_with_steps AFTER DELETE ON steps BEGIN
  DELETE FROM signals WHERE step = old.id;
  DELETE FROM trails WHERE step = old.id;
END;

-- Every transcript is read once more, for the mistakes that format 1 did not look for.
UPDATE transcripts SET offset = 0, size = 0, mtime = 0, skipping = 0,
  carry = CAST('{}' AS BLOB), broken = 0, unknown = 0, oversized = 0;

-- A correction that was given once is recalled, and not briefed. Each lesson is rated again.
ALTER TABLE lessons ADD COLUMN briefed INTEGER NOT NULL DEFAULT 0;
UPDATE lessons SET briefed = delivered, mtime = 0;
